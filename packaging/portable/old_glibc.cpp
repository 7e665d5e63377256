// What glibc gained after 2.34, and Debian 12's static libraries or our own code call.
#include <dlfcn.h>
#include <link.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <span>

namespace {

struct ObjectSearch {
  std::uintptr_t address;
  dl_find_object* result;
};

int take_if_it_holds(dl_phdr_info* object, std::size_t, void* state) {
  const auto& search = *static_cast<ObjectSearch*>(state);
  std::uintptr_t frames = 0;
  bool holds = false;
  for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    const std::uintptr_t start = object->dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_GNU_EH_FRAME) frames = start;
    if (segment.p_type == PT_LOAD && search.address - start < segment.p_memsz) holds = true;
  }
  if (!holds) return 0;
  *search.result = {};
  search.result->dlfo_eh_frame = reinterpret_cast<void*>(frames);  // NOLINT(performance-no-int-to-ptr)
  return 1;
}

}  // namespace

// Libraries that are loaded later keep the system's own.
asm(".hidden _dl_find_object, epoll_pwait2, arc4random_buf, arc4random, hypot");

extern "C" {

// Its one caller, the unwinder, reads only where the frame table is.
int _dl_find_object(void* address, dl_find_object* result) noexcept {  // NOLINT(bugprone-reserved-identifier)
  ObjectSearch search{reinterpret_cast<std::uintptr_t>(address), result};
  return ::dl_iterate_phdr(take_if_it_holds, &search) == 1 ? 0 : -1;
}

int epoll_pwait2(int epoll, epoll_event* events, int room, const timespec* timeout, const sigset_t* mask) {
  return static_cast<int>(::syscall(SYS_epoll_pwait2, epoll, events, room, timeout, mask, _NSIG / 8));
}

void arc4random_buf(void* buffer, std::size_t size) noexcept {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = ::getrandom(static_cast<char*>(buffer) + done, size - done, 0);
    if (count < 0 && errno != EINTR) std::abort();
    if (count > 0) done += static_cast<std::size_t>(count);
  }
}

std::uint32_t arc4random() noexcept {
  std::uint32_t value = 0;
  arc4random_buf(&value, sizeof value);
  return value;
}

// The squares of doubles cannot overflow a long double.
double hypot(double x, double y) noexcept {
  const long double a = x, b = y;
  return static_cast<double>(std::sqrt(a * a + b * b));
}

}  // extern "C"
