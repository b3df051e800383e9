#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace weft::command {

// A program that this one started. It is killed when this object, or this process, ends.
class Child {
 public:
  struct Redirection {
    int ours;
    int theirs;
  };

  // The command's first word is looked up in PATH. Redirections apply in order. Each NAME=VALUE of `variables` is
  // set in its environment. Throws Failure.
  explicit Child(const std::vector<std::string>& command, const std::vector<Redirection>& redirections = {},
                 const std::vector<std::string>& variables = {});
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  pid_t pid() const { return pid_; }

  // The exit status, or 128 plus the signal that ended it, as in a shell.
  int wait();

 private:
  pid_t pid_;
  std::optional<int> status_;
};

}  // namespace weft::command
