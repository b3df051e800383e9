// Library methods that become operations of the IR in place of a call.
#pragma once

#include "jit/frontend/parser.h"

namespace weft::jit {

// One call of a boot method, whose receiver has been checked for null.
class Intrinsics {
 public:
  Intrinsics(Parser& parser, Method& method, Arguments arguments, Invocation& call)
      : parser_(parser), build_(parser.build_), method_(method), arguments_(arguments), call_(call) {}

  // The path ends if the intrinsic covers every case. It goes on, to make the call after all, if it does not.
  void expand();

 private:
  using Expansion = void (Intrinsics::*)();
  struct Entry {
    std::string_view class_name, name;
    Expansion expansion;
    Opcode opcode = Opcode::kConstant;
  };
  static const Entry kEntries[];

  void finish(Node* result = nullptr) { parser_.finish(call_, result); }
  // Leaves the cases in which `test` fails to the method itself.
  void require(Test test);
  Node* argument(size_t index) const { return arguments_[index]; }
  Node* non_null_argument(size_t index);
  Node* int_constant(int32_t value) const { return build_.int_constant(value); }

  // intrinsics.cpp
  void operation();
  void power();
  void multiply_exact();
  void compare_unsigned();
  void check_index();
  void utf16_char();
  void index_of_char();
  void thread_member();
  void spin_wait();
  void keep_alive();
  void is_compile_constant();
  void profile_boolean();
  void caller_class();
  Node* load_referent(bool keeps_alive);
  void get_referent();
  void refers_to();
  void box();
  void leaf_routine();

  // object_intrinsics.cpp
  void object_constructor();
  void require_no_finalizer(Node* klass);
  void get_class();
  void identity_hash();
  void require_short_copy(Node* count, const Class& array_class);
  void clone();
  void require_range(size_t array, Node* count);
  void copy_elements(const Class& array_class, Node* source, Node* source_start, Node* target, Node* target_start,
                     Node* count, uint32_t location);
  void array_copy();
  void utf16_from_chars();
  void is_instance();
  void cast();
  void is_assignable_from();
  void class_property();
  void new_array();
  void array_length();
  void allocate_instance();

  // continuation_intrinsics.cpp
  void set_thread_member();
  void count_pins();
  void do_nothing() { finish(); }

  // observed_actions.cpp
  // False if an observer must see the call itself.
  bool observe_call();
  void observe_unsafe(Opcode verb, BasicType type, const Field* field, bool is_done);

  // unsafe_intrinsics.cpp
  void unsafe_access();
  void fence();
  Access unsafe_place(BasicType type, AccessMode mode, const Field** field);
  bool may_name_referent(const Address& address);

  Parser& parser_;
  PathBuilder& build_;
  Method& method_;
  Arguments arguments_;
  Invocation& call_;
  Opcode opcode_ = Opcode::kConstant;
  Label slow_path_;
};

}  // namespace weft::jit
