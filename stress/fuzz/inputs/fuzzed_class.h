// Takes a class file through parsing, verification and every analysis that trusts verified code, without a VM.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "runtime/classfile/parser.h"
#include "runtime/classfile/subroutines.h"
#include "runtime/loading/modules.h"

namespace weft {

class FuzzedClass {
 public:
  // `file` must outlive this.
  explicit FuzzedClass(Bytes file);
  ~FuzzedClass();
  FuzzedClass(const FuzzedClass&) = delete;

  // Null if the format check failed.
  Class* parsed() { return is_parsed_ ? &class_ : nullptr; }
  // Aborts if the class is accepted and an analysis of it then goes wrong.
  void verify_and_analyse();
  // Makes up a class for any name but those that hold "Missing". Exceptions and the superclass of the class under test
  // are classes. The rest are interfaces, to which anything can be assigned, so that real code verifies.
  Class* find(std::string_view name);

 private:
  void inline_subroutines();
  void compare_with_stack_maps(Method& method, const std::vector<bool>& is_reached);

  LoaderData& data_;
  bool is_parsed_ = false;
  Class class_{};
  Package own_package_, other_package_;
  std::vector<Class*> interfaces_;
  std::map<std::string, Class, std::less<>> made_up_;
  // Every made-up class has these, and they are protected.
  Field field_{};
  Method method_{};
  std::deque<InlinedCode> inlined_;
};

// By the JDK's libverify, which calls back into this program as it would into libjvm.so.
bool passes_type_inference(FuzzedClass& subject);

}  // namespace weft
