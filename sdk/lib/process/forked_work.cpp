#include <array>
#include <csignal>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hame/error.hpp>
#include <hame/process/forked_work.hpp>

namespace hame {

ForkedWork::ForkedWork(const std::function<std::string()>& work) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    return;
  }
  answer_.emplace("a pipe", Adopted{ends[0]});
  File out("a pipe", Adopted{ends[1]});
  if (child_ = fork(); child_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::string ignored;
    _exit(abi::guarded(abi::sink_into(ignored), [&] {
      const File nothing("/dev/null", O_WRONLY);
      dup2(nothing.descriptor(), STDOUT_FILENO);
      dup2(nothing.descriptor(), STDERR_FILENO);
      out.write(work());
    }));
  }
}

ForkedWork::~ForkedWork() {
  if (child_ > 0) {
    kill(child_, SIGKILL);
    waitpid(child_, nullptr, 0);
  }
}

std::string ForkedWork::result() {
  return answer_ ? answer_->read_on() : "";
}

}  // namespace hame
