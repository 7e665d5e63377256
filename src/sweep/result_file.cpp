#include "sweep/result_file.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/folder.hpp"
#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "launch/log.hpp"
#include "store/telemetry.hpp"

namespace wattmark::sweep {
namespace {

namespace fs = std::filesystem;

void copy_whole(const std::string& from, const std::string& to) {
  std::error_code error;
  fs::copy_file(from, to + ".part", error);
  if (!error) fs::rename(to + ".part", to, error);
  if (error)
    throw Failure(fmt::format("cannot copy {} to {}: {}", printable(from), printable(to), error.message()));
}

void copy_point(const store::Store& from, const store::StoredPoint& point, records::Sink& to) {
  constexpr std::size_t batch_size = 1024;
  to.begin_point(point);
  std::vector<records::Request> batch;
  from.for_each_request(point.id, [&](const records::Request& request) {
    batch.push_back(request);
    if (batch.size() < batch_size) return;
    to.add_requests(batch);
    batch.clear();
  });
  to.add_requests(batch);
  to.add_series(from.series(point.id));
  for (const store::StoredSeries& log : store::series_of_point(from, point.id))
    to.add_telemetry(store::read_series(from, log.id).value());
  to.finish_point(point);
}

}  // namespace

store::StoredPoint keep_in_result_file(const std::string& records_folder, const Measure& measure) {
  TemporaryFolder scratch;
  const std::string local = scratch.new_path();
  store::StoredPoint point;
  {
    store::Store store(local, store::Access::write);  // Closing it folds its log into the file.
    point = keep_in(store, measure);
  }
  const std::string folder = records_folder + "/benchmark_results";
  launch::make_folder(folder);
  copy_whole(local, fmt::format("{}/point-{:06}.db", folder, result_files(records_folder).size() + 1));
  return point;
}

std::vector<std::string> result_files(const std::string& records_folder) {
  std::vector<std::string> files;
  for (const std::string& name : names_if_any(records_folder + "/benchmark_results")) {
    if (name.ends_with(".db")) files.push_back(fmt::format("{}/benchmark_results/{}", records_folder, name));
  }
  return files;
}

store::StoredPoint collect(const std::string& file, store::Store& store,
                           std::span<const store::StoredPoint> stored) {
  TemporaryFolder scratch;
  const std::string local = scratch.new_path();
  copy_whole(file, local);
  const store::Store source(local, store::Access::read_only);
  const std::vector<store::StoredPoint> points = source.points();
  if (points.size() != 1) throw InputError("it does not hold one finished point", "");
  const store::StoredPoint& point = points.front();
  for (const store::StoredPoint& known : stored) {
    if (known.started_at == point.started_at && point_key_of(known) == point_key_of(point)) return known;
  }
  return keep_in(store, [&](records::Sink& sink) { copy_point(source, point, sink); });
}

}  // namespace wattmark::sweep
