#include <fmt/core.h>

#include <cmath>

#include "base/counted.hpp"
#include "base/text.hpp"
#include "planning/curves.hpp"
#include "planning/labels.hpp"
#include "planning/likeness.hpp"
#include "report/absence.hpp"
#include "report/point_power.hpp"
#include "report/point_server_lines.hpp"
#include "report/point_view.hpp"
#include "report/table.hpp"

namespace wattmark::report {
namespace {

// Lines of a label and its text. A label that repeats the last is left out.
class Facts {
 public:
  void add(std::string_view label, std::string_view text) {
    text_ += fmt::format("{:<14}{}\n", label == last_label_ ? "" : label, terminal_text(text));
    last_label_ = label;
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_, last_label_;
};

std::string unavailable(const records::Point& point, std::string_view key) {
  return fmt::format("{} ({})", absent_mark, why_absent(point, key));
}

std::string answer_line(const records::Point& point) {
  const records::Summary& summary = point.summary;
  std::string line = point.deployment.simulated ? "Simulated: " : "";
  if (!summary.verdict.valid) line += "INVALID RUN: ";
  if (!summary.output_tokens_per_s && summary.total_tokens_per_s)
    return fmt::format("{}{} total tokens/s", line, figure_text(summary.total_tokens_per_s));
  if (!summary.output_tokens_per_s) {
    return fmt::format("{}no throughput, because {}", line, why_absent(point, "output_tokens_per_s"));
  }
  line += figure_text(summary.output_tokens_per_s) + " output tokens/s";
  if (summary.interactivity_tokens_per_s) {
    line += fmt::format(" at {} tokens/s per user", figure_text(summary.interactivity_tokens_per_s));
  }
  const auto completed = known_counts(summary).completed;
  return completed ? line + ", over " + count_and_noun(*completed, "request") : line;
}

std::string subject_line(const records::Point& point) {
  std::vector<std::string> parts{point.case_name, point.deployment.model,
                                 planning::label_of(point.deployment), planning::label_of(point.workload),
                                 planning::label_of(point.pressure)};
  std::erase(parts, "");
  if (!point.pressure.loop.empty() && point.pressure.loop != "schedule") {
    parts.push_back(point.pressure.loop + " loop");
  }
  return terminal_text(joined(parts, ", "));
}

bool differs_from(const std::optional<Distribution>& variant, const std::optional<Distribution>& plain) {
  const auto apart = [](std::optional<double> a, std::optional<double> b) {
    return a && b && std::abs(*a - *b) > 0.01 * *b;
  };
  return variant && plain && (apart(variant->mean, plain->mean) || apart(variant->p99, plain->p99));
}

std::string latency_table(const records::Point& point) {
  const records::Summary& summary = point.summary;
  Table table{.columns = {{"Latency, ms", "", Table::Align::left},
                          {"mean"},
                          {"p50"},
                          {"p90"},
                          {"p99"},
                          {"samples"},
                          {"", "", Table::Align::left}},
              .sections = {{}}};
  const auto add = [&](const char* name, const std::optional<Distribution>& ms, std::string_view key = {}) {
    auto& row = table.sections.front().rows.emplace_back();
    if (ms) {
      row = {name,
             figure_text(ms->mean),
             figure_text(ms->p50),
             figure_text(ms->p90),
             figure_text(ms->p99),
             count_text(ms->count)};
    } else {
      row = {name,
             absent_mark,
             absent_mark,
             absent_mark,
             absent_mark,
             planning::is_imported(point) ? absent_mark : "0",
             std::string(why_absent(point, key))};
    }
  };
  add("TTFT", summary.ttft_ms, "ttft_ms");
  if (differs_from(summary.ttft_from_due_ms, summary.ttft_ms))
    add("  from due time", summary.ttft_from_due_ms);
  if (differs_from(summary.first_answer_ms, summary.ttft_ms))
    add("  first answer token", summary.first_answer_ms);
  add("TPOT", summary.tpot_ms, "tpot_ms");
  add("Chunk gap", summary.itl_ms, "itl_ms");
  add("End to end", summary.e2e_ms, "e2e_ms");
  if (differs_from(summary.e2e_from_due_ms, summary.e2e_ms)) add("  from due time", summary.e2e_from_due_ms);
  return terminal_table(table);
}

void add_request_facts(Facts& facts, const records::Summary& summary) {
  const auto& [sent, completed, failed, unfinished] = known_counts(summary);
  std::string counts = fmt::format("{} sent, {} completed, {} failed", count_text(sent),
                                   count_text(completed), count_text(failed));
  if (unfinished > 0U) counts += fmt::format(", {} unfinished", *unfinished);
  if (summary.duration_s) counts += fmt::format(", in {} s", figure_text(summary.duration_s));
  facts.add("Requests", counts);
  for (const auto& [cause, group] : summary.failures) {
    facts.add("Failures", fmt::format("{} {}: {}", group.count, cause, printable(group.example)));
  }

  std::vector<std::string> rates;
  if (summary.asked_requests_per_s) rates.push_back(figure_text(summary.asked_requests_per_s) + " asked");
  if (summary.sent_requests_per_s) rates.push_back(figure_text(summary.sent_requests_per_s) + " sent");
  // These count new conversations, so beside the completed requests of many turns they would mislead.
  if (!rates.empty()) facts.add("Arrivals/s", joined(rates, ", "));
  rates.clear();
  if (summary.requests_per_s) rates.push_back(figure_text(summary.requests_per_s) + " completed");
  if (summary.goodput_requests_per_s) {
    rates.push_back(figure_text(summary.goodput_requests_per_s) + " within the limits (goodput)");
  }
  if (!rates.empty()) facts.add("Requests/s", joined(rates, ", "));
}

void add_throughput_facts(Facts& facts, const records::Point& point) {
  const records::Summary& summary = point.summary;
  const auto by_kind = [&](const auto& scale) {
    return fmt::format("{} input, {} output, {} total", figure_text(scale(summary.input_tokens_per_s)),
                       figure_text(scale(summary.output_tokens_per_s)),
                       figure_text(scale(summary.total_tokens_per_s)));
  };
  const auto each_gpu = [&](std::optional<double> rate) { return planning::per_gpu(rate, point.deployment); };
  std::string rates = by_kind(std::identity());
  if (!summary.total_tokens_per_s) rates += fmt::format(" ({})", why_absent(point, "total_tokens_per_s"));
  facts.add("Tokens/s", rates);
  if (each_gpu(summary.output_tokens_per_s) || each_gpu(summary.total_tokens_per_s))
    facts.add("Tokens/s/GPU", by_kind(each_gpu));
  if (point.deployment.prefill_gpus && point.deployment.decode_gpus) {
    facts.add("Tokens/s/GPU", fmt::format("{} input per prefill GPU, {} output per decode GPU",
                                          figure_text(input_tokens_per_s_per_prefill_gpu(point)),
                                          figure_text(output_tokens_per_s_per_decode_gpu(point))));
  }

  if (!summary.interactivity_tokens_per_s) {
    facts.add("Per user", unavailable(point, "interactivity_tokens_per_s"));
  } else {
    facts.add("Per user",
              fmt::format("{} output tokens/s, from {}", figure_text(summary.interactivity_tokens_per_s),
                          interactivity_source(point)));
  }
  const auto& steady = summary.steady_state;
  if (!steady && planning::is_imported(point)) return;
  facts.add("Steady state",
            !steady ? unavailable(point, "steady_state")
                    : fmt::format("{} output tokens/s, {} requests/s, from {:.2f} s to {:.2f} s",
                                  figure_text(steady->output_tokens_per_s),
                                  figure_text(steady->requests_per_s), steady->start_s, steady->end_s));
}

std::string_view prompt_length_basis(std::string_view name) {
  if (name == "tokenizer") return "exact, by the tokenizer";
  if (name == "calibrated")
    return "calibrated from the server's counts, so not exact; --tokenizer makes it so";
  if (name == "words") return "uncalibrated: a word is taken for a token";
  return name == "as_given" ? "as given" : "";
}

void add_token_facts(Facts& facts, const records::Summary& summary) {
  const auto add = [&](const char* label, const std::optional<Distribution>& length,
                       std::optional<std::uint64_t> all, const std::string& more) {
    std::vector<std::string> parts;
    if (all) parts.push_back(fmt::format("{} in all", *all));
    if (length && length->min && length->max) {
      parts.push_back(
          fmt::format("{} to {} a request, mean {}", *length->min, *length->max, figure_text(length->mean)));
    } else if (length && length->mean) {
      parts.push_back(fmt::format("mean {} a request", figure_text(length->mean)));
    }
    if (!parts.empty()) facts.add(label, joined(parts, "; ") + more);
  };
  std::string input_more;
  if (summary.asked_input_tokens && summary.asked_input_tokens != summary.input_tokens) {
    input_more += fmt::format("; {} asked", *summary.asked_input_tokens);
  }
  if (summary.cached_tokens) input_more += fmt::format("; {} cached", *summary.cached_tokens);
  add("Input tokens", summary.input_length, summary.input_tokens, input_more);
  const std::uint64_t cut = summary.unfinished_output_tokens;
  add("Output tokens", summary.output_length, summary.output_tokens,
      cut > 0 ? fmt::format("; about {} from unfinished requests", cut) : "");

  if (const auto basis = prompt_length_basis(summary.prompt_lengths); !basis.empty())
    facts.add("Prompt length", basis);
  const std::string& source = summary.token_source;
  if (source.empty()) return;
  facts.add("Token counts",
            source == "estimate" ? "estimates: the server did not report usage" : "from the " + source);
}

void add_client_facts(Facts& facts, const records::ClientHealth& client) {
  std::vector<std::string> parts;
  if (client.send_lag_ms)
    parts.push_back(fmt::format("send lag p99 {} ms", figure_text(client.send_lag_ms->p99)));
  if (client.read_lag_ms)
    parts.push_back(fmt::format("read lag p99 {} ms", figure_text(client.read_lag_ms->p99)));
  if (client.merged_chunks > 0) {
    parts.push_back(fmt::format("{} of {} chunks read together", client.merged_chunks, client.chunks));
  }
  parts.push_back(count_and_noun(client.connections, "connection"));
  facts.add("Client", (client.client_bound ? "CLIENT-BOUND: " : "") + joined(parts, ", "));
}

void add_cache_facts(Facts& facts, const records::CacheHitRates& rates) {
  std::vector<std::string> parts;
  for (const auto& [rate, tier] :
       {std::pair(rates.gpu, "GPU"), std::pair(rates.cpu, "CPU"), std::pair(rates.external, "external"),
        std::pair(rates.theoretical, "in theory")}) {
    if (rate) parts.push_back(fmt::format("{:.1f}% {}", 100 * *rate, tier));
  }
  if (!parts.empty()) facts.add("Cache hits", joined(parts, ", "));
}

void add_import_facts(Facts& facts, const records::Point& point) {
  const records::Deployment& deployment = point.deployment;
  std::vector<std::string> parts{planning::layout_label(deployment)};
  if (!deployment.speculation.empty()) parts.push_back("speculation " + deployment.speculation);
  if (!deployment.offload.empty()) parts.push_back("offload " + deployment.offload);
  std::erase(parts, "");
  if (!parts.empty()) facts.add("Layout", joined(parts, "; "));
  if (!deployment.image.empty()) facts.add("Image", deployment.image);
  facts.add("Imported",
            fmt::format("from {}, {}run {}", point.imported_from, point.run.unofficial ? "unofficial " : "",
                        planning::label_of(point.run)));
  if (!point.run.url.empty()) facts.add("Imported", point.run.url);
}

void add_provenance(Facts& facts, const store::StoredPoint& point) {
  std::vector<std::string> settings;
  settings.reserve(point.deployment.settings.size());
  for (const auto& [key, value] : point.deployment.settings) {
    settings.push_back(value.empty() ? key : fmt::format("{}={}", key, value));
  }
  if (!settings.empty()) facts.add("Settings", joined(settings, " "));
  for (const auto& [key, value] : point.tags) facts.add("Tags", fmt::format("{}={}", key, value));
  if (planning::is_imported(point)) add_import_facts(facts, point);
  const std::optional<WallTime> start = start_of(point);
  std::string stored = fmt::format("{}, started {}", point.id, start ? iso_utc(*start) : absent_mark);
  if (const json::value* seed = point.plan.if_contains("seed")) stored += ", seed " + compact_json(*seed);
  facts.add("Point", stored);
}

void add_verdict(Facts& facts, const records::Point& point) {
  const records::Verdict& verdict = point.summary.verdict;
  facts.add("Verdict", fmt::format("{}{}", verdict.valid ? "valid" : "INVALID",
                                   point.deployment.simulated ? " (simulated: no real model ran)" : ""));
  for (const std::string& reason : verdict.reasons) facts.add("Verdict", reason);
  for (const std::string& warning : verdict.warnings) facts.add("Warnings", warning);
}

}  // namespace

std::string_view interactivity_source(const records::Point& point) {
  const std::string_view basis = planning::interactivity_basis(point);
  if (basis == "median_tpot") return "median TPOT";
  if (basis == "mean_tpot") return "mean TPOT";
  if (basis == "p90_itl") return "p90 ITL";
  return basis == "p90_tpot_with_ttft" ? "p90 of TPOT + TTFT / output length" : basis;
}

std::string point_text(const store::StoredPoint& point) {
  const records::Summary& summary = point.summary;
  std::string text = fmt::format("{}\n{}\n\n", answer_line(point), subject_line(point));
  Facts facts;
  add_request_facts(facts, summary);
  if (known_counts(summary).completed != 0U) {
    text += latency_table(point) + '\n';
    add_throughput_facts(facts, point);
    add_token_facts(facts, summary);
    add_cache_facts(facts, summary.cache_hit_rates);
    if (!planning::is_imported(point)) add_client_facts(facts, summary.client);
  }
  for (const std::string& line : power_lines(point)) facts.add("Power", line);
  for (const std::string& line : energy_lines(point)) facts.add("Energy", line);
  for (const std::string& line : server_lines(summary.server_metrics)) facts.add("Server", line);
  add_provenance(facts, point);
  add_verdict(facts, point);
  return text + facts.text();
}

}  // namespace wattmark::report
