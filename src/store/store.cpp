#include "store/store.hpp"

#include <stdexcept>

#include "store/evaluation_rows.hpp"
#include "store/links.hpp"
#include "store/opening.hpp"
#include "store/point_rows.hpp"
#include "store/request_rows.hpp"
#include "store/run_rows.hpp"
#include "store/telemetry_rows.hpp"
#include "telemetry/digest.hpp"

namespace wattmark::store {

struct Store::State {
  PointId open_point() const {
    if (!is_open) throw std::logic_error("no point has been begun");
    return last_point;
  }

  std::unique_ptr<Database> database;
  std::optional<RequestWriter> request_writer;
  PointId last_point = 0;
  records::Run run;  // As the open point was begun with.
  bool is_open = false;
  std::int64_t requests_stored = 0;
};

Store::Store(const std::string& location, Access access) : state_(std::make_unique<State>()) {
  state_->database = access == Access::write ? open_for_writing(location) : open_for_reading(location);
  if (access == Access::write) state_->request_writer.emplace(database());
}

Store::~Store() = default;

Database& Store::database() const {
  return *state_->database;
}

void Store::begin_point(const records::Point& point) {
  PointId id = 0;
  write(database(), Transaction::write, [&] { id = insert_point(database(), point, key_of(point), false); });
  state_->last_point = id;
  state_->run = point.run;
  state_->is_open = true;
  state_->requests_stored = 0;
}

void Store::add_requests(std::span<const records::Request> requests) {
  const PointId id = state_->open_point();
  if (requests.empty()) return;
  write(database(), Transaction::append,
        [&] { state_->request_writer->append(id, state_->requests_stored, requests); });
  state_->requests_stored += std::ssize(requests);
}

void Store::add_series(std::span<const records::Series> series) {
  const PointId id = state_->open_point();
  write(database(), Transaction::write, [&] { write_server_metrics(database(), id, series); });
}

void Store::add_telemetry(const records::TelemetryLog& log) {
  const PointId id = state_->open_point();
  const json::object digest = to_json(telemetry::digest(log));
  write(database(), Transaction::write, [&] {
    telemetry_links.add(database(), write_series(database(), state_->run, id, log, {}, digest).id, {&id, 1});
  });
}

void Store::finish_point(const records::Point& point) {
  const PointId id = state_->open_point();
  write(database(), Transaction::synced, [&] {
    write_run(database(), point.run, RunWord::result);
    update_point(database(), id, point);
    Statement(
        database(),
        "UPDATE telemetry SET run_id = ?, attempt = ? WHERE run_id = ? AND attempt = ? AND recorded_for = ?")
        .bind(point.run.id, point.run.attempt, state_->run.id, state_->run.attempt, id)
        .run();
  });
  state_->is_open = false;
}

void Store::add_evaluation(const records::Evaluation& evaluation,
                           std::span<const records::EvaluationItem> items) {
  write(database(), Transaction::synced, [&] {
    write_run(database(), evaluation.run, RunWord::result);
    write_evaluation(database(), own_evaluation_key(evaluation), evaluation, items);
  });
}

PointId Store::last_point_id() const {
  return state_->last_point;
}

std::optional<StoredPoint> Store::point(PointId id) const {
  auto found = select_points(database(), "t.id = ?", {id});
  if (found.empty()) return std::nullopt;
  return std::move(found.front());
}

void Store::for_each_request(PointId point, const std::function<void(const records::Request&)>& visit) const {
  read_requests(database(), point, visit);
}

std::vector<records::Series> Store::series(PointId point) const {
  return read_server_metrics(database(), point);
}

std::int64_t Store::revision() const {
  if (database().has_version(2))
    return database().integer("SELECT value FROM counters WHERE name = 'revision'");
  // In version 1, points are only ever added.
  return database().has_version(1) ? -database().integer("SELECT count(summary) FROM points") : 0;
}

void Store::snapshot(const std::function<void()>& work) const {
  database().transaction(Transaction::read, work);
}

}  // namespace wattmark::store
