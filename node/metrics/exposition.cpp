#include "node/metrics/exposition.hpp"

#include <prometheus/text_serializer.h>

namespace greenroom {

void exposition::family::add(double value, metric_labels labels) {
  held_->metric.push_back({.label = std::move(labels), .counter = {value}, .gauge = {value}});
}

void exposition::family::add(prometheus::ClientMetric::Histogram histogram, metric_labels labels) {
  held_->metric.push_back({.label = std::move(labels), .histogram = std::move(histogram)});
}

exposition::family exposition::open(std::string name, std::string help,
                                    prometheus::MetricType type) {
  families_.push_back({std::move(name), std::move(help), type});
  return family{families_.back()};
}

exposition::family exposition::gauge(std::string name, std::string help) {
  return open(std::move(name), std::move(help), prometheus::MetricType::Gauge);
}

exposition::family exposition::counter(std::string name, std::string help) {
  return open(std::move(name), std::move(help), prometheus::MetricType::Counter);
}

std::string exposition::text() && {
  std::vector<prometheus::MetricFamily> filled;
  for (prometheus::MetricFamily& each : families_) {
    if (!each.metric.empty()) filled.push_back(std::move(each));
  }
  return prometheus::TextSerializer{}.Serialize(filled);
}

}  // namespace greenroom
