#include "launch/process.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launch/guardian.hpp"

namespace wattmark::launch {

Process::Process(const matrix::Invocation& invocation, const Descriptor& output, Duration grace)
    : program_(invocation.argv.front()) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw system_failure("cannot start a process");
  channel_ = Descriptor(ends[0]);
  const Descriptor guardians_end(ends[1]);
  guardian_ = ::fork();
  if (guardian_ < 0) throw system_failure("cannot start a process");
  if (guardian_ == 0) guard(invocation, guardians_end.get(), output.get(), grace);
}

std::optional<std::string> Process::ending(Duration wait) const {
  pollfd readable{channel_.get(), POLLIN, 0};
  if (::poll(&readable, 1, static_cast<int>(to_ms(wait))) <= 0) return std::nullopt;
  // Only peeked at, so that every caller finds the same message and none needs a lock.
  Ending ending;
  if (::recv(channel_.get(), &ending, sizeof ending, MSG_PEEK) != sizeof ending)
    return "was killed with its guardian";
  if (ending.start_errno != 0)
    return fmt::format("could not be run ({}: {})", printable(program_), errno_text(ending.start_errno));
  if (WIFEXITED(ending.wait_status))
    return fmt::format("exited with code {}", WEXITSTATUS(ending.wait_status));
  const int signal = WTERMSIG(ending.wait_status);
  return fmt::format("was killed by signal {} ({})", signal, ::strsignal(signal));
}

void Process::ask_to_stop() noexcept {
  ::shutdown(channel_.get(), SHUT_WR);
}

bool Process::stop() noexcept {
  if (guardian_ == 0) return true;
  ask_to_stop();
  int status = 0;
  while (::waitpid(guardian_, &status, 0) < 0 && errno == EINTR) {
  }
  guardian_ = 0;
  return status == 0;
}

}  // namespace wattmark::launch
