#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "cli/commands.hpp"
#include "cli/matrix_options.hpp"
#include "sweep/agenda.hpp"

namespace wattmark::cli {
namespace {

// Page faults on a growing heap are a third of the time that a large matrix takes. This only reserves
// addresses.
void grow_heap_in_huge_pages() {
  constexpr int reserve = 1 << 30;
  void* block = nullptr;
  ::mallopt(M_MMAP_MAX, 0);
  ::mallopt(M_TRIM_THRESHOLD, -1);
  if (::posix_memalign(&block, ::getpagesize(), reserve) == 0) ::madvise(block, reserve, MADV_HUGEPAGE);
  std::free(block);
}

}  // namespace

void add_matrix(Command& root) {
  Command command = root.subcommand("matrix", "Print the resolved cases of a matrix; start nothing");
  auto& options = command.options<MatrixOptions>();
  options.add_to(command);
  options.add_overrides_to(command);
  command.action([&options] {
    grow_heap_in_huge_pages();
    // Never freed: the program ends here, and freeing would take a sixth of its time.
    static const auto* const cases = new std::vector(options.resolve());
    for (const matrix::Case& resolved : *cases) sweep::goal_of(resolved);
    const std::string text = matrix::listing(*cases, options.json);
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size())
      throw system_failure("cannot print the cases");
    return exit_done;
  });
}

}  // namespace wattmark::cli
