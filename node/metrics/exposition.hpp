#pragma once

#include <deque>
#include <string>
#include <vector>

#include <prometheus/metric_family.h>

namespace greenroom {

using metric_labels = std::vector<prometheus::ClientMetric::Label>;

/// The figures of one scrape.
class exposition {
public:
  /// One metric's series.
  class family {
  public:
    explicit family(prometheus::MetricFamily& held) : held_{&held} {}

    void add(double value, metric_labels labels = {});
    void add(prometheus::ClientMetric::Histogram histogram, metric_labels labels);

  private:
    prometheus::MetricFamily* held_;
  };

  family open(std::string name, std::string help, prometheus::MetricType type);
  family gauge(std::string name, std::string help);
  family counter(std::string name, std::string help);

  /// In Prometheus's text form. A metric with no series is left out.
  [[nodiscard]] std::string text() &&;

private:
  std::deque<prometheus::MetricFamily> families_;
};

}  // namespace greenroom
