#pragma once

#include "base/heartbeat.hpp"
#include "record/record.hpp"

/// Counting, a batch at a time, of what passes into and out of a stage. Every batch is a sign of
/// life, and a chance to stop.
namespace quern {

class MeteredSource : public RecordSource {
 public:
  MeteredSource(RecordSource& source, Heartbeat& heartbeat)
      : source_(source), heartbeat_(heartbeat) {}

  [[nodiscard]] RecordTypes types() const override { return source_.types(); }

  RecordSpan next() override {
    const RecordSpan batch = source_.next();
    note(batch.size());
    return batch;
  }

  Lines next_lines(const LineStyle& style) override {
    const Lines lines = source_.next_lines(style);
    note(lines.records);
    return lines;
  }

  [[nodiscard]] std::uint64_t records() const { return records_; }

 protected:
  virtual void note(std::uint64_t count) {
    records_ += count;
    heartbeat_.beat();
  }

 private:
  RecordSource& source_;
  Heartbeat& heartbeat_;
  std::uint64_t records_ = 0;
};

class MeteredSink : public RecordSink {
 public:
  MeteredSink(RecordSink& sink, Heartbeat& heartbeat) : sink_(sink), heartbeat_(heartbeat) {}

  void write(RecordSpan records) override {
    heartbeat_.beat();
    records_ += records.size();
    sink_.write(records);
  }

  void end_run() override { sink_.end_run(); }
  [[nodiscard]] const LineStyle* line_style() const override { return sink_.line_style(); }

  void write_lines(Lines lines) override {
    heartbeat_.beat();
    records_ += lines.records;
    sink_.write_lines(lines);
  }

  [[nodiscard]] std::uint64_t records() const { return records_; }

 private:
  RecordSink& sink_;
  Heartbeat& heartbeat_;
  std::uint64_t records_ = 0;
};

}  // namespace quern
