#include "node/metrics/node_meters.hpp"

#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <limits>

#include "node/metrics/exposition.hpp"

namespace greenroom {
namespace {

using fractional_seconds = std::chrono::duration<double>;

double resident_bytes() {
  double all_pages = 0;
  double resident_pages = 0;
  std::ifstream{"/proc/self/statm"} >> all_pages >> resident_pages;
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

}  // namespace

void node_meters::count_request(std::string_view operation, unsigned status,
                                std::optional<std::chrono::nanoseconds> took) {
  const std::scoped_lock held{mutex_};
  requests& counted = requests_[operation];
  ++counted.by_status[status];
  if (!took) return;
  const double seconds = fractional_seconds{*took}.count();
  ++counted.by_time.at(std::ranges::lower_bound(bounds, seconds) - bounds.begin());
  counted.seconds += seconds;
}

void node_meters::watch(std::string name, std::string help, kind is, std::function<double()> read) {
  watched_.push_back({std::move(name), std::move(help), is, std::move(read)});
}

void node_meters::expose(exposition& out) const {
  out.gauge("process_start_time_seconds", "When the process started, since the Unix epoch.")
      .add(fractional_seconds{started_.time_since_epoch()}.count());
  out.counter("process_cpu_seconds_total", "Processor time used, by all threads.")
      .add(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  out.gauge("process_resident_memory_bytes", "Resident memory.").add(resident_bytes());

  for (const auto& [name, help, is, read] : watched_) {
    (is == kind::gauge ? out.gauge(name, help) : out.counter(name, help)).add(read());
  }
  expose_requests(out);
}

void node_meters::expose_requests(exposition& out) const {
  const std::scoped_lock held{mutex_};
  auto counts = out.counter("greenroom_node_requests_total",
                            "Requests that this node has answered, over HTTP and sockets.");
  auto times = out.open("greenroom_node_request_seconds",
                        "From a request's arrival to its reply, long polls aside.",
                        prometheus::MetricType::Histogram);
  for (const auto& [name, counted] : requests_) {
    const std::string operation{name};
    for (const auto& [status, count] : counted.by_status) {
      counts.add(static_cast<double>(count),
                 {{"operation", operation}, {"status", std::to_string(status)}});
    }
    prometheus::ClientMetric::Histogram timed{.sample_sum = counted.seconds};
    for (std::size_t i = 0; i < counted.by_time.size(); ++i) {
      timed.sample_count += counted.by_time[i];
      timed.bucket.push_back({timed.sample_count, i < bounds.size()
                                                      ? bounds[i]
                                                      : std::numeric_limits<double>::infinity()});
    }
    if (timed.sample_count > 0) times.add(std::move(timed), {{"operation", operation}});
  }
}

}  // namespace greenroom
