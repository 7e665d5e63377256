#pragma once

#include <memory>
#include <unordered_map>

#include "mesh/worker.hpp"
#include "net/connection.hpp"
#include "net/http_parser.hpp"

namespace wattmark::mesh {

// Why a worker gave no whole reply.
struct Fault {
  bool timed_out = false;
  std::string message;
};

// A connection to a worker, and the one request on it. It ends the lease and tells the breaker by itself.
class Link final : net::Connection::Listener, net::MessageEvents {
 public:
  class Owner {
   public:
    virtual ~Owner() = default;
    // More of a reply has come, or it has ended. Called only from the loop; the owner may let go of the link.
    virtual void on_progress() = 0;
  };

  Link(net::Loop& loop, const Config& config, std::shared_ptr<const net::Route> route);

  // Write the request here, then start.
  std::string& request() { return request_; }
  void start(Lease lease, Owner& owner, Duration timeout, Instant now);
  void pause(bool paused);
  // While it may be waiting for another worker, neither its silence nor its 5xx is charged to its breaker.
  void lean_on_other() { leans_ = true; }
  // Ends that, and charges a 5xx that has come meanwhile.
  void stand_alone();
  bool leans() const { return leans_; }

  const Worker& worker() const { return lease_.worker(); }
  // 0 until the whole head is there.
  int status() const { return has_head_ ? status_ : 0; }
  // The reply's headers but those of framing and of the connection, each ending in CRLF.
  const std::string& header_lines() const { return header_lines_; }
  net::Headers headers() const;
  std::optional<std::uint64_t> length() const { return length_; }
  bool is_event_stream() const { return is_event_stream_; }
  // What has come of the body. The owner removes what it has used, and pauses if it can use no more.
  std::string& body() { return body_; }
  const std::string& body() const { return body_; }
  Instant heard_at() const { return heard_at_; }

  bool is_running() const { return running_; }
  bool is_done() const { return !running_ && !fault_; }
  const std::optional<Fault>& fault() const { return fault_; }

 private:
  friend class LinkPool;

  void on_bytes(std::string_view bytes, Instant arrived) override;
  void on_disconnect(const net::Disconnect& why) override;
  void on_status(int status) override { status_ = status; }
  void on_header(std::string_view name, std::string_view value) override;
  void on_head_end(int version) override;
  void on_body(std::string_view piece) override { body_ += piece; }

  void transmit();
  void watch(Instant now);
  void check_time();
  void charge();
  void end(std::optional<Fault> fault, bool blames_worker = true);
  // Returns whether the connection can carry another request.
  bool reset();

  const Config& config_;
  std::shared_ptr<const net::Route> route_;
  net::Connection connection_;
  std::unique_ptr<net::HttpParser> parser_ = net::HttpParser::for_responses(*this);
  net::Timer watchdog_;
  Lease lease_;
  Owner* owner_ = nullptr;
  std::string request_, header_lines_, body_;
  std::vector<std::string> hop_headers_;  // Named by the reply's Connection header.
  Instant heard_at_, deadline_;
  std::optional<std::uint64_t> length_;
  std::optional<Fault> fault_;
  int status_ = 0;
  bool running_ = false, may_be_stale_ = false, has_head_ = false, is_event_stream_ = false,
       is_encoded_ = false, leans_ = false;
};

// One loop's idle connections. There is no limit to how many a worker gets.
class LinkPool final : Link::Owner {
 public:
  struct GiveBack {
    LinkPool* pool;
    void operator()(Link* link) const { pool->give_back(std::unique_ptr<Link>(link)); }
  };
  // Letting go of a link before its reply has ended closes it, which is how a worker learns to stop.
  using Handle = std::unique_ptr<Link, GiveBack>;

  LinkPool(net::Loop& loop, const Config& config);

  Handle take(const Worker& worker);
  // Lets a request run to its end with nobody waiting for it.
  void let_finish(Handle link);

 private:
  void give_back(std::unique_ptr<Link> link);
  void bury(std::unique_ptr<Link> link);
  void close_unused();
  void on_progress() override;

  net::Loop& loop_;
  const Config& config_;
  net::Timer burial_, tidying_;
  std::unordered_map<const net::Route*, std::vector<std::unique_ptr<Link>>> idle_;  // Latest used last.
  std::vector<std::unique_ptr<Link>> buried_;  // A link cannot be destroyed inside its own callback.
  std::vector<Handle> unattended_;
};

}  // namespace wattmark::mesh
