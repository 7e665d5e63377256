#include "report/live_view.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"
#include "report/table.hpp"

namespace wattmark::report {
namespace {

constexpr auto plain_line_interval = std::chrono::seconds(10);
constexpr int bar_cells = 24;

bool can_redraw(std::FILE* out) {
  const char* terminal = std::getenv("TERM");
  return ::isatty(::fileno(out)) == 1 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

// A line that wrapped could not be erased. Room is left for the echo of Ctrl-C.
std::size_t usable_width(std::FILE* out) {
  winsize size{};
  const bool known = ::ioctl(::fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col > 3;
  return (known ? size.ws_col : 80) - 3;
}

// Progress is not worth failing for, so errors are ignored.
void put_now(std::FILE* out, std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), out) > 0) std::fflush(out);
}

std::string eraser(std::size_t lines) {
  if (lines == 0) return {};
  return lines == 1 ? "\r\x1b[J" : fmt::format("\r\x1b[{}A\x1b[J", lines - 1);
}

std::string phase_line(const load::Progress& progress, bool with_bar) {
  if (!progress.share_done) return fmt::format("{} {}", progress.phase, brief(progress.elapsed));
  const double share = std::clamp(*progress.share_done, 0.0, 1.0);
  const std::string done(static_cast<std::size_t>(share * bar_cells), '#');
  const std::string bar = with_bar ? fmt::format(" [{:-<{}}]", done, bar_cells) : "";
  std::string line = fmt::format("{}{} {}% in {}", progress.phase, bar, static_cast<int>(share * 100),
                                 brief(progress.elapsed));
  // An early guess would swing too much to be of use.
  if (share >= 0.02 && share < 1 && progress.elapsed >= std::chrono::seconds(1)) {
    line += fmt::format(", about {} left",
                        brief(from_seconds(to_seconds(progress.elapsed) * (1 - share) / share)));
  }
  return line;
}

std::string figures_line(const load::Progress& progress) {
  std::vector<std::string> parts;
  if (progress.output_tokens_per_s)
    parts.push_back(figure_text(progress.output_tokens_per_s) + " output tokens/s");
  if (progress.mean_ttft_ms)
    parts.push_back(fmt::format("mean TTFT {} ms", figure_text(progress.mean_ttft_ms)));
  if (progress.mean_tpot_ms)
    parts.push_back(fmt::format("mean TPOT {} ms", figure_text(progress.mean_tpot_ms)));
  return joined(parts, ", ");
}

}  // namespace

LiveView::LiveView(std::FILE* out, const Clock& clock)
    : out_(out), clock_(clock), redraws_(can_redraw(out)) {}

void LiveView::show(const load::Progress& progress, std::string_view heading) {
  const std::string counts = fmt::format("{} completed, {} failed, {} in flight", progress.requests.completed,
                                         progress.requests.failed, progress.in_flight);
  update(progress.phase,
         {std::string(heading), phase_line(progress, redraws_),
          progress.requests.sent + progress.in_flight > 0 ? counts : "", figures_line(progress)});
}

void LiveView::show(std::string_view activity, std::string_view heading) {
  update(activity, {std::string(heading), std::string(activity)});
}

void LiveView::note(std::string_view text) {
  clear();
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (const std::string_view line : split(text, '\n')) put_now(out_, terminal_text(line) + '\n');
}

void LiveView::clear() {
  put_now(out_, eraser(lines_drawn_));
  lines_drawn_ = 0;
  last_plain_line_.reset();
}

void LiveView::update(std::string_view stage, std::vector<std::string> lines) {
  std::erase(lines, "");
  if (redraws_) {
    const std::size_t width = usable_width(out_);
    for (std::string& line : lines) line = clipped(line, width);
    put_now(out_, eraser(lines_drawn_) + joined(lines, "\n"));
    lines_drawn_ = lines.size();
    return;
  }
  const Instant now = clock_.now();
  if (stage == stage_ && last_plain_line_ && now - *last_plain_line_ < plain_line_interval) return;
  stage_ = stage;
  last_plain_line_ = now;
  put_now(out_, terminal_text(joined(lines, " | ")) + '\n');
}

}  // namespace wattmark::report
