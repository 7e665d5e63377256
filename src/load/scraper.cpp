#include "load/scraper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <latch>
#include <list>
#include <mutex>
#include <thread>

#include "base/text.hpp"
#include "load/scraper_ledger.hpp"
#include "net/fetch.hpp"

namespace wattmark::load {
// Named, since Scraper::State holds these types.
inline namespace scraping {

// The run waits for the first and the last reading, so those get little time.
constexpr Duration scrape_timeout_at_ends = std::chrono::seconds(2);
constexpr Duration scrape_timeout_under_load = std::chrono::seconds(10);
constexpr std::size_t max_scraped_samples = 500'000;

struct MetricsAddress {
  net::Url url;
  bool asked_for = true;
};

bool share_origin(const net::Url& a, const net::Url& b) {
  return a.tls == b.tls && a.port == b.port && equal_ignoring_case(a.host, b.host);
}

net::Url metrics_beside(net::Url target) {
  target.path.erase(std::min((target.path + "/").rfind("/v1/"), target.path.size()));
  while (target.path.ends_with('/')) target.path.pop_back();
  target.path += "/metrics";
  return target;
}

std::vector<MetricsAddress> metrics_addresses(const Plan& plan) {
  std::vector<MetricsAddress> addresses;
  const auto add = [&](net::Url url, bool asked_for) {
    const auto same = [&](const MetricsAddress& other) { return other.url.text() == url.text(); };
    if (std::ranges::none_of(addresses, same)) addresses.push_back({std::move(url), asked_for});
  };
  for (const std::string& text : plan.metrics_urls) {
    net::Url url = net::parse_url(text);
    if (url.path.empty() || url.path == "/") url.path = "/metrics";
    add(std::move(url), true);
  }
  if (plan.discover_metrics) add(metrics_beside(net::parse_url(plan.target.url)), false);
  return addresses;
}

// The key and the user's headers are for the target alone, and for workers that we started behind it.
bool is_trusted(const net::Url& url, const Plan& plan) {
  const auto serves = [&](const std::string& server) { return share_origin(url, net::parse_url(server)); };
  return serves(plan.target.url) || std::ranges::any_of(plan.own_worker_urls, serves);
}

net::HttpRequest metrics_request(const net::Url& url, const Target& target, bool trusted) {
  net::HttpRequest request{.target = url.path + url.query};
  if (trusted) {
    request.headers = target.headers;
    if (!target.api_key.empty() && !net::find_header(request.headers, "Authorization")) {
      request.headers.push_back({"Authorization", "Bearer " + target.api_key});
    }
  }
  std::erase_if(request.headers,
                [](const net::Header& header) { return equal_ignoring_case(header.name, "Accept"); });
  // Without a version, a server may answer in its newest, whose names may be quoted.
  request.headers.push_back({"Accept", "text/plain; version=0.0.4"});
  return request;
}

// Tells the readers' threads that the load is over.
class EndOfLoad {
 public:
  void announce(bool wants_last_reading) {
    const std::lock_guard lock(mutex_);
    if (over_) return;
    wants_last_reading_ = wants_last_reading;
    over_ = true;
    changed_.notify_all();
  }
  bool comes_before(Instant deadline) {
    std::unique_lock lock(mutex_);
    return changed_.wait_until(lock, deadline, [this] { return over_.load(); });
  }
  const StopFlag& flag() const { return over_; }
  bool wants_last_reading() const { return wants_last_reading_; }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  StopFlag over_{false};
  bool wants_last_reading_ = false;
};

// Reads one endpoint. Each has its own thread, so a slow one delays no other.
class MetricsReader {
 public:
  MetricsReader(MetricsAddress address, const Plan& plan, Instant origin, std::size_t max_samples)
      : address_(std::move(address)),
        trusted_(is_trusted(address_.url, plan)),
        request_(metrics_request(address_.url, plan.target, trusted_)),
        ca_file_(plan.target.ca_file),
        interval_(from_seconds(plan.metrics_interval_s)),
        origin_(origin),
        ledger_(max_samples) {}

  void run(std::latch& baselines, EndOfLoad& end) {
    const StopFlag never{false};
    has_first_ = read(scrape_timeout_at_ends, never, false);
    baselines.count_down();
    if (!has_first_ && !address_.asked_for) return;
    for (Instant due = steady_clock().now() + interval_; !end.comes_before(due);) {
      read(scrape_timeout_under_load, end.flag(), true);
      due = std::max(due + interval_, steady_clock().now());
    }
    has_last_ = end.wants_last_reading() && answered() && read(scrape_timeout_at_ends, never, false);
  }

  bool answered() const { return readings_ > 0; }

  // Among several endpoints each figure and series is named by its own: their sum would count a request
  // once for every role that it passed through.
  void report(Scraped& scraped, bool among_several) {
    add_warnings(scraped.warnings);
    auto figures = ledger_.gauge_figures();
    if (has_first_ && has_last_) {
      figures.merge(ledger_.counter_figures());
    } else if (address_.asked_for) {
      scraped.lacks_totals = true;
    }
    const std::string prefix = among_several ? address_.url.text() + " " : "";
    for (const auto& [name, value] : figures) scraped.figures[prefix + name] = value;
    for (records::Series& series : ledger_.take_series()) {
      if (among_several)
        series.labels = prometheus::with_label(series.labels, "endpoint_url", address_.url.text());
      scraped.series.push_back(std::move(series));
    }
  }

 private:
  bool read(Duration timeout, const StopFlag& stop, bool under_load) {
    try {
      if (!route_) route_.emplace(address_.url, ca_file_);
      const net::HttpResponse response = net::fetch(*route_, request_, timeout, stop);
      wants_key_ = response.status == 401 || response.status == 403;
      if (response.status != 200) throw Failure(fmt::format("it answered HTTP {}", response.status));
      const prometheus::Page page = prometheus::read(response.body);
      if (page.samples.size() <= page.skipped_lines) throw Failure("its reply is not Prometheus text");
      ledger_.add(steady_clock().now() - origin_, page, under_load && !stop);
      skipped_lines_ = std::max(skipped_lines_, page.skipped_lines);
      ++readings_;
      return true;
    } catch (const Error& error) {
      if (stop) return false;
      ++misses_;
      last_problem_ = printable(error.problem());
      return false;
    }
  }

  std::string_view remedy() const {
    if (!wants_key_) return "SGLang needs --enable-metrics and llama.cpp --metrics";
    if (trusted_) return "give a key that it accepts with --api-key";
    return "the API key goes only to the target's own host and port, so start this server without a key, on "
           "an address that only you can reach";
  }

  void add_warnings(std::vector<std::string>& warnings) const {
    const auto warn = [&](std::string_view code, const std::string& text) {
      warnings.push_back(fmt::format("server_metrics_{}: {} {}", code, address_.url.text(), text));
    };
    if (!answered()) {
      if (!address_.asked_for) return;
      return warn("unavailable", fmt::format("gave no metrics ({}); {}", last_problem_, remedy()));
    }
    if (misses_ > 0) {
      warn(
          "missed",
          fmt::format("missed {} of {} readings ({}){}", misses_, misses_ + readings_, last_problem_,
                      has_first_ && has_last_ ? "" : "; without the first and the last there are no totals"));
    }
    if (ledger_.saw_reset()) warn("reset", "reset its counters during the run, so the totals may fall short");
    if (skipped_lines_ > 0)
      warn("skipped", fmt::format("had up to {} unreadable lines in a page", skipped_lines_));
    if (ledger_.dropped_series()) {
      warn("dropped", fmt::format("has more than {} series, or very long labels; some were left out",
                                  MetricsLedger::max_series));
    }
  }

  MetricsAddress address_;
  bool trusted_;
  net::HttpRequest request_;
  std::string ca_file_;
  Duration interval_;
  Instant origin_;
  std::optional<net::Route> route_;
  MetricsLedger ledger_;
  bool has_first_ = false, has_last_ = false, wants_key_ = false;
  std::size_t readings_ = 0, misses_ = 0, skipped_lines_ = 0;
  std::string last_problem_;
};

}  // namespace scraping

struct Scraper::State {
  EndOfLoad end;
  std::optional<std::latch> baselines;
  std::list<MetricsReader> readers;
  std::vector<std::jthread> threads;
  bool reads_workers = false;

  ~State() { end.announce(false); }
};

Scraper::Scraper(const Plan& plan, Instant origin) : state_(std::make_unique<State>()) {
  State& state = *state_;
  const auto addresses = metrics_addresses(plan);
  state.reads_workers = addresses.size() > 1 && !plan.own_worker_urls.empty();
  state.baselines.emplace(std::ssize(addresses));
  for (const MetricsAddress& address : addresses) {
    MetricsReader& reader =
        state.readers.emplace_back(address, plan, origin, max_scraped_samples / addresses.size());
    state.threads.emplace_back([&state, &reader] { reader.run(*state.baselines, state.end); });
  }
  state.baselines->wait();
}

Scraper::~Scraper() = default;

Scraped Scraper::finish() {
  state_->end.announce(true);
  state_->threads.clear();
  // One worker's figures are not the deployment's, even if no other answered.
  const bool several =
      state_->reads_workers || std::ranges::count_if(state_->readers, &MetricsReader::answered) > 1;
  Scraped scraped;
  for (MetricsReader& reader : state_->readers) reader.report(scraped, several);
  return scraped;
}

}  // namespace wattmark::load
