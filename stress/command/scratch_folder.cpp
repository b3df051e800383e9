#include "stress/command/scratch_folder.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string>
#include <system_error>

#include "stress/command/failure.h"

namespace weft::command {

ScratchFolder::ScratchFolder() {
  std::string name = std::filesystem::absolute(std::filesystem::temp_directory_path()) / "weft-XXXXXX";
  int ends[2];
  if (!mkdtemp(name.data()) || pipe2(ends, O_CLOEXEC) != 0 || (remover_ = fork()) < 0) {
    throw Failure("cannot make the folder {}: {}", name, std::strerror(errno));
  }
  path_ = name;
  lifeline_ = ends[1];
  if (remover_ == 0) {
    setsid();  // Out of reach of the terminal's signals.
    close(lifeline_);
    char ignored = 0;
    TEMP_FAILURE_RETRY(read(ends[0], &ignored, 1));
    std::error_code error;
    std::filesystem::remove_all(path_, error);
    _exit(0);
  }
  close(ends[0]);
}

ScratchFolder::~ScratchFolder() {
  close(lifeline_);
  TEMP_FAILURE_RETRY(waitpid(remover_, nullptr, 0));
}

}  // namespace weft::command
