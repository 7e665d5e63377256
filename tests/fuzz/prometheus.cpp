// Two Prometheus pages, and what `load` makes of them.
#include "base/prometheus.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "load/scraper_ledger.hpp"
#include "target.hpp"

namespace wattmark::fuzz {
namespace {

std::string page_text(const prometheus::Page& page) {
  std::string text;
  for (const auto& sample : page.samples)
    text += fmt::format("{}{{{}}} {}\n", sample.name, sample.labels, sample.value);
  return text;
}

// As the router labels its workers' metrics. `value` is any bytes.
void check_labelling(const prometheus::Sample& sample, std::string_view value) {
  const std::string others = prometheus::without_label(sample.labels, "le");
  require(!prometheus::label_value(others, "le"), "a removed label is gone");
  const std::string line = fmt::format("x{{{}}} 1", prometheus::with_label(others, "le", value));
  const prometheus::Page page = prometheus::read(line);
  require(page.samples.size() == 1 && page.skipped_lines == 0, "a labelled sample is one sample");
  require(prometheus::label_value(page.samples[0].labels, "le") == value, "a label's value comes back");
  require_same(prometheus::without_label(page.samples[0].labels, "le"), others, "other labels stay");
}

void fuzz_prometheus(std::string_view input) {
  const auto [before, after] = halves(input);
  const prometheus::Page page = prometheus::read(before);
  const std::string text = page_text(page);
  require_same(page_text(prometheus::read(text)), text, "a page that is written again reads the same");

  std::string by_line;
  for (const std::string_view line : split(before, '\n')) by_line += page_text(prometheus::read(line));
  require_same(by_line, text, "a bad line costs no other");
  if (!page.samples.empty()) check_labelling(page.samples.front(), after);

  load::MetricsLedger ledger(8);
  ledger.add(Duration(0), page, false);
  ledger.add(Duration(1), prometheus::read(after), true);
  for (const auto& figures : {ledger.counter_figures(), ledger.gauge_figures()}) {
    for (const auto& [name, value] : figures) require(std::isfinite(value), name + " is a number");
  }
  ledger.take_series();
}

const Registered prometheus_target("prometheus", fuzz_prometheus);

}  // namespace
}  // namespace wattmark::fuzz
