#include "stress/command/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "stress/command/failure.h"

namespace weft::command {

Child::Child(const std::vector<std::string>& command, const std::vector<Redirection>& redirections,
             const std::vector<std::string>& variables) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  // Not posix_spawn, which cannot ask for a signal at the parent's death.
  pid_ = fork();
  if (pid_ < 0) throw Failure("cannot start {}: {}", command[0], std::strerror(errno));
  if (pid_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (auto [ours, theirs] : redirections) {
    dup2(ours, theirs);
    fcntl(theirs, F_SETFD, 0);  // dup2 leaves close-on-exec set when the two are equal.
  }
  for (const std::string& variable : variables) putenv(const_cast<char*>(variable.c_str()));
  execvp(words[0], words.data());
  dprintf(STDERR_FILENO, "weft: cannot run %s: %s\n", words[0], std::strerror(errno));
  _exit(127);
}

Child::~Child() {
  if (!status_) kill(pid_, SIGKILL);
  wait();
}

int Child::wait() {
  if (!status_) {
    int raw = 0;
    TEMP_FAILURE_RETRY(waitpid(pid_, &raw, 0));
    status_ = WIFSIGNALED(raw) ? 128 + WTERMSIG(raw) : WEXITSTATUS(raw);
  }
  return *status_;
}

}  // namespace weft::command
