#include "launch/guardian.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>

#include "base/text.hpp"

namespace wattmark::launch {
namespace {

using namespace std::chrono_literals;

constexpr int channel_fd = 3;
// A process that is stuck in a driver outlives even KILL.
constexpr Duration patience_after_kill = 60s;

std::vector<int> numbers_in(const char* folder) {
  std::vector<int> numbers;
  std::error_code unreadable;
  for (std::filesystem::directory_iterator entry(folder, unreadable), end; entry != end;
       entry.increment(unreadable)) {
    if (const auto number = parse_integer(entry->path().filename().string()))
      numbers.push_back(static_cast<int>(*number));
  }
  return numbers;
}

// Holding wattmark's own descriptors would keep its pipes and other guardians' channels open after its end.
void keep_only(int channel, int input, int output) {
  const int moved_channel = ::fcntl(channel, F_DUPFD, channel_fd + 1);
  const int moved_output = ::fcntl(output, F_DUPFD, channel_fd + 1);
  ::dup2(input >= 0 ? input : ::open("/dev/null", O_RDONLY), STDIN_FILENO);
  ::dup2(moved_output, STDOUT_FILENO);
  ::dup2(moved_output, STDERR_FILENO);
  ::dup3(moved_channel, channel_fd, O_CLOEXEC);
  for (const int fd : numbers_in("/proc/self/fd")) {
    if (fd > channel_fd) ::close(fd);
  }
}

void send_ending(Ending ending) {
  ::send(channel_fd, &ending, sizeof ending, MSG_NOSIGNAL);
}

[[noreturn]] void become_server(matrix::Invocation invocation) {
  ::setpgid(0, 0);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // In case the guardian itself is killed.
  for (int number = 1; number < NSIG; ++number) ::signal(number, SIG_DFL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);

  for (const auto& [name, value] : invocation.env) ::setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> argv(invocation.argv.size() + 1);
  std::ranges::transform(invocation.argv, argv.begin(), [](std::string& word) { return word.data(); });
  ::execvp(argv[0], argv.data());
  send_ending({.start_errno = errno});
  ::_exit(127);
}

// Collects the children that have ended, and reports the server's end. Returns whether any child is left.
bool reap(pid_t& server) {
  int status = 0;
  pid_t ended = 0;
  while ((ended = ::waitpid(-1, &status, WNOHANG)) > 0) {
    if (ended != server) continue;
    send_ending({.wait_status = status});
    server = 0;
  }
  return ended == 0;
}

void wait_for_reason_to_stop(pid_t& server, int signals) {
  while (reap(server) && server != 0) {
    std::array<pollfd, 2> watched{{{channel_fd, POLLIN, 0}, {signals, POLLIN, 0}}};
    if (::poll(watched.data(), watched.size(), -1) <= 0) continue;
    if (watched[0].revents != 0) return;
    signalfd_siginfo signal{};
    if (::read(signals, &signal, sizeof signal) > 0 && signal.ssi_signo != SIGCHLD) return;
  }
}

// Each holds a child that has not been collected, so its number cannot have passed to a stranger.
std::set<pid_t> groups_of_children() {
  std::set<pid_t> groups;
  for (const int pid : numbers_in("/proc")) {
    std::string stat;
    std::getline(std::ifstream("/proc/" + std::to_string(pid) + "/stat"), stat, '\0');
    std::istringstream after_name(stat.substr(stat.rfind(')') + 1));
    char state = 0;
    pid_t parent = 0;
    pid_t group = 0;
    if (after_name >> state >> parent >> group && parent == ::getpid() && group != ::getpid())
      groups.insert(group);
  }
  return groups;
}

bool end_descendants(pid_t& server, Duration grace) {
  const Instant kill_at = steady_clock().now() + grace;
  std::set<pid_t> asked;  // Many servers take a second TERM as an order to abort.
  for (Duration pause = 2ms; reap(server); pause = std::min<Duration>(2 * pause, 100ms)) {
    const Instant now = steady_clock().now();
    if (now > kill_at + patience_after_kill) return false;
    for (const pid_t group : groups_of_children()) {
      if (now >= kill_at) {
        ::killpg(group, SIGKILL);
      } else if (asked.insert(group).second) {
        ::killpg(group, SIGTERM);
        ::killpg(group, SIGCONT);
      }
    }
    std::this_thread::sleep_for(pause);
  }
  return true;
}

}  // namespace

void guard(const matrix::Invocation& invocation, int channel, int input, int output,
           Duration grace) noexcept {
  sigset_t handled;
  ::sigemptyset(&handled);
  for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) ::sigaddset(&handled, number);
  ::sigprocmask(SIG_BLOCK, &handled, nullptr);
  ::signal(SIGCHLD, SIG_DFL);
  // Its own session and name spare it what is aimed at wattmark: Ctrl-C, or a kill by group or by name.
  ::setsid();
  ::prctl(PR_SET_NAME, "server-guardian");
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  keep_only(channel, input, output);

  const int signals = ::signalfd(-1, &handled, SFD_CLOEXEC);
  pid_t server = signals < 0 ? -1 : ::fork();
  if (server == 0) become_server(invocation);
  if (server < 0) {
    send_ending({.start_errno = errno});
    ::_exit(0);
  }
  wait_for_reason_to_stop(server, signals);
  ::_exit(end_descendants(server, grace) ? 0 : 1);
}

}  // namespace wattmark::launch
