// Writes class files, well formed or not, and makes just enough of a Class from them to check it without a VM.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "objects/bytecodes.h"
#include "runtime/classfile/parser.h"
#include "runtime/loading/modules.h"

namespace weft::classfile_test {

struct U2 {
  uint32_t value;
};
struct U4 {
  uint32_t value;
};

// Bytes, written as a list of opcodes, single bytes, wider numbers and other blobs.
struct Blob {
  struct Part {
    Part(int byte) : bytes{static_cast<uint8_t>(byte)} {}
    Part(Opcode opcode) : bytes{static_cast<uint8_t>(opcode)} {}
    Part(U2 number) : bytes{static_cast<uint8_t>(number.value >> 8), static_cast<uint8_t>(number.value)} {}
    Part(U4 number) : Part(Blob{U2{number.value >> 16}, U2{number.value}}) {}
    Part(const Blob& blob) : bytes(blob.bytes) {}
    std::vector<uint8_t> bytes;
  };

  Blob() = default;
  Blob(std::initializer_list<Part> parts) {
    for (const Part& part : parts) bytes.insert(bytes.end(), part.bytes.begin(), part.bytes.end());
  }
  Blob& operator+=(const Blob& more) {
    bytes.insert(bytes.end(), more.bytes.begin(), more.bytes.end());
    return *this;
  }
  uint32_t size() const { return static_cast<uint32_t>(bytes.size()); }

  std::vector<uint8_t> bytes;
};

inline U2 offset(int distance) { return {static_cast<uint16_t>(distance)}; }

struct TestCode {
  Blob instructions;
  uint16_t max_stack = 8, max_locals = 8;
  std::vector<ExceptionHandler> handlers = {};
  std::vector<Blob> frames = {};
  std::vector<Blob> attributes = {};
};

class ClassBuilder {
 public:
  explicit ClassBuilder(const std::string& name = "Probe", const std::string& super = "java/lang/Object");

  U2 constant(ConstantTag tag, const Blob& body);
  U2 utf8(const std::string& text);
  U2 class_entry(const std::string& name) { return constant(ConstantTag::kClass, {utf8(name)}); }
  U2 name_and_type(const std::string& name, const std::string& descriptor);
  // A Fieldref or a Methodref, as the descriptor suggests.
  U2 member(const std::string& holder, const std::string& name, const std::string& descriptor);
  Blob attribute(const std::string& name, const Blob& body) { return {utf8(name), U4{body.size()}, body}; }
  Blob code(const TestCode& code);

  void add_field(uint16_t flags, const std::string& name, const std::string& descriptor,
                 const std::vector<Blob>& attributes = {});
  void add_method(uint16_t flags, const std::string& name, const std::string& descriptor,
                  const std::vector<Blob>& attributes);
  // A static method called run.
  void add_run(const std::string& descriptor, const TestCode& body) {
    add_method(kAccStatic, "run", descriptor, {code(body)});
  }
  Blob build() const;

  uint16_t major_version = kNewestMajorVersion, minor_version = 0;
  uint16_t access_flags = kAccPublic | kAccSuper;
  std::vector<Blob> interfaces, attributes;

 private:
  Blob pool_;
  uint32_t pool_length_ = 1;
  std::map<std::vector<uint8_t>, uint32_t> known_constants_;
  U2 this_class_{}, super_class_{};
  std::vector<Blob> fields_, methods_;
};

// A count and then the entries.
Blob table(const std::vector<Blob>& entries);

// Starts with Object, String, Throwable and Runnable.
class TestLoader {
 public:
  TestLoader();

  // Null if the file is bad, and error() says why.
  Class* define(const Blob& file, const ParseOptions& options = {});
  Class* define(const ClassBuilder& builder) { return define(builder.build()); }
  const ParseError& error() const { return error_; }
  // Empty if the class passes, or else the whole message.
  std::string type_check(Class& klass);

  std::vector<std::string> requests;  // The names that type_check has asked for.

 private:
  LoaderData& data_;
  ParseError error_;
  std::deque<std::vector<uint8_t>> files_;
  std::deque<Class> classes_;
  std::map<std::string, Class*, std::less<>> by_name_;
  std::map<std::string, Package> packages_;
};

// As in "L0 L2 S1", the slots that are visited in a frame of `method` at `bci`, or without a pc if that is negative.
std::string visited_slots(Method& method, int bci, uint32_t stack_depth);

}  // namespace weft::classfile_test
