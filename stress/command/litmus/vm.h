// A VM that runs weft.litmus.Main and serves requests over a socket, which is its standard input.
//
// A message is a count of fields, then each field's length and UTF-8 bytes; numbers are 32 bits, big-endian. The VM
// says "ready" when it has started and after each answer. A rule is an index among the test's rules, or -1.
//
//   find SCRATCH FILTER LIBRARIES INPUT...          problem FILE LINE MESSAGE
//                                                   test NAME CLASS DESCRIPTION, and then for that test:
//                                                     actors NAME..., references TEXT..., rule ID EXPECT DESCRIPTION
//                                                   class-path PATH..., model-options OPTION...
//   hardware CLASS MILLIS TIMEOUT_MILLIS PATH...    seen OUTCOME RULE COUNT, raced NANOS NOTE
//   model CLASS MILLIS TIMEOUT_MILLIS PATH...       reached OUTCOME RULE LINE..., searched NANOS COMPLETE LIMIT COUNT
//   either of those                                 fault SUMMARY LINE...
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stress/command/child.h"

namespace weft::command::litmus {

using Message = std::vector<std::string>;

class Vm {
 public:
  struct Answer {
    std::vector<Message> messages;
    std::string breakdown;  // Empty, or how the VM failed to finish the answer. It then takes no more requests.
    std::string output;     // The start of what it printed meanwhile.
  };

  // Throws Failure if it does not start.
  explicit Vm(const std::vector<std::string>& options);

  Answer ask(const Message& request, double seconds);

 private:
  // Two connected sockets, of which the child gets one.
  struct Connection {
    Connection();
    ~Connection();
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    void close_theirs();

    int ours, theirs;
  };

  Answer await_ready(double seconds);
  std::optional<Message> take_message();

  Connection channel_, output_;
  Child child_;
  std::string received_;
};

}  // namespace weft::command::litmus
