#pragma once

#include "core/quality/quality_report.hpp"
#include "node/codec/writer.hpp"

namespace greenroom {

/// Adds the three fields of GET /v1/quality, which docs/tuning.md describes.
void add_fields(record_writer& out, const quality_report& report);

/// The same without the recent figures, which say nothing of a simulation.
void add_totals(record_writer& out, const quality_report& report);

/// Adds a tally's counts, rates and distributions: ten fields.
void add_fields(record_writer& out, const quality_tally& tally);

}  // namespace greenroom
