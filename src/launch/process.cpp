#include "launch/process.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launch/guardian.hpp"

namespace wattmark::launch {

Process::Process(const matrix::Invocation& invocation, const Descriptor& output, Duration grace,
                 const Descriptor& input)
    : program_(invocation.argv.front()) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw system_failure("cannot start a process");
  channel_ = Descriptor(ends[0]);
  const Descriptor guardians_end(ends[1]);
  guardian_ = ::fork();
  if (guardian_ < 0) throw system_failure("cannot start a process");
  if (guardian_ == 0) guard(invocation, guardians_end.get(), input.get(), output.get(), grace);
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

Answer ask(const std::vector<std::string>& argv, Duration timeout) {
  const Descriptor output(::memfd_create("answer", MFD_CLOEXEC));
  if (!output) return {.fault = system_failure("could not be run").problem()};
  std::optional<std::string> ending;
  try {
    const Process process({argv}, output, {});
    const Instant deadline = steady_clock().now() + timeout;
    while (!ending && steady_clock().now() < deadline)
      ending = process.ending(std::chrono::milliseconds(100));
  } catch (const Failure& failure) {
    ending = fmt::format("could not be run ({})", failure.problem());
  }
  Answer answer{.fault = ending.value_or(fmt::format("gave no answer in {} s", to_seconds(timeout)))};
  if (answer.fault == "exited with code 0") answer.fault.clear();
  std::string& text = answer.output;
  text.resize(std::clamp<off_t>(::lseek(output.get(), 0, SEEK_END), 0, 1 << 24));
  text.resize(std::max<ssize_t>(0, ::pread(output.get(), text.data(), text.size(), 0)));
  return answer;
}

}  // namespace wattmark::launch
