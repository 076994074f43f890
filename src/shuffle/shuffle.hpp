#pragma once

#include <map>
#include <mutex>
#include <quern/configuration.hpp>

#include "base/byte_stream.hpp"
#include "shuffle/reader.hpp"
#include "shuffle/run/segment_reader.hpp"
#include "shuffle/writer.hpp"

namespace quern {

/// All the map output of a job, from the mappers' writes to the reducers' reads: open a writer,
/// commit it, and once every map is committed, open a reader for each partition. Thread-safe.
class Shuffle {
 public:
  /// Runs stay in memory up to `memory` bytes, and spill where the settings say. The size of the
  /// job's input suggests how large each should be.
  Shuffle(const ShuffleRules& rules, const Configuration& conf, std::uint64_t memory,
          std::uint64_t input_bytes);

  std::unique_ptr<ShuffleWriter> open_writer(std::size_t memory);
  /// Keeps what the writer has been given since its last commit, and returns its size in bytes. One
  /// key's values will be read by rising `order`, which must differ between commits.
  std::uint64_t commit(ShuffleWriter& writer, std::uint64_t order) {
    return keep(writer.take_runs(), order);
  }

  [[nodiscard]] std::uint32_t partitions() const { return rules_.partitions; }
  /// The bytes of all partitions, and of one.
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }
  std::uint64_t bytes_of(std::uint32_t partition);
  /// `threads` is how many may work on its merge. `fold` may be null.
  std::unique_ptr<ShuffleReader> open_reader(std::uint32_t partition, std::size_t memory,
                                             std::size_t threads, Heartbeat& heartbeat, Fold* fold);
  /// If the rules say `is_presorted`, that reader is empty, and these give the partition's runs in
  /// the order of their maps. Otherwise there are none.
  std::vector<SegmentReader> open_runs(std::uint32_t partition, std::size_t memory);

  /// Writes a partition as it travels to another machine.
  void export_partition(std::uint32_t partition, ByteSink& to);
  /// Commits what export_partition wrote to a range of `file`, which must outlive this object.
  void import_partition(std::uint32_t partition, std::uint64_t order, const Descriptor& file,
                        std::uint64_t offset, std::uint64_t length);

  /// Frees every run, on this many threads: giving back gigabytes takes the kernel a while.
  void clear(std::size_t threads) { store_.clear(static_cast<int>(threads)); }

 private:
  std::uint64_t keep(std::vector<Run> runs, std::uint64_t order);
  std::vector<Segment> segments_of(std::uint32_t partition);

  const ShuffleRules& rules_;
  SpillSettings spills_;
  std::size_t spill_records_;
  std::uint64_t input_bytes_;
  RunStore store_;
  std::mutex mutex_;
  std::map<std::uint64_t, std::vector<Run>> runs_by_order_;
  std::uint64_t bytes_ = 0;
  /// The runs that hold each partition, so that no reader looks at the others.
  std::vector<std::vector<const Run*>> runs_by_partition_;
  std::once_flag is_indexed_;
};

}  // namespace quern
