#include "split/summary.hpp"

#include "base/text.hpp"

namespace quern::planning {
namespace {

/// "15 MiB, set by mapreduce.job.maps=8".
std::string size_and_cause(const Cutter& cutter, const FileCensus& census) {
  const SplitSize least = cutter.size_for(census.by_block_size.begin()->first);
  const SplitSize most = cutter.size_for(census.by_block_size.rbegin()->first);
  std::string size = human_bytes(least.bytes);
  if (most.bytes != least.bytes) size += " to " + human_bytes(most.bytes);
  std::string cause = cutter.describe(least.decided_by);
  if (most.decided_by != least.decided_by) cause += " and " + cutter.describe(most.decided_by);
  return formatted("{}, set by {}", size, cause);
}

std::string why_whole(const Cutter& cutter, const FileGroup& whole) {
  if (!cutter.settings().format_splits) return "this input format never cuts a file";
  return formatted("{} cannot be cut", counted(whole.count, "compressed file"));
}

}  // namespace

void FileGroup::add(const LayoutFile& file, const FileCut& cut) {
  ++count;
  bytes += file.length;
  splits += cut.count;
  if (largest == nullptr || file.length > largest->length) largest = &file;
}

FileCensus::FileCensus(const Cutter& cutter) {
  for (const LayoutFile& file : cutter.files()) {
    const FileCut its = cutter.cut(file);
    if (cutter.can_cut(file)) {
      (its.count > 1 ? cut : fits).add(file, its);
      by_block_size[file.block_size].add(file, its);
    } else {
      (file.length > 0 ? whole : empty).add(file, its);
    }
    // A tail of under one byte for each split is only the remainder of a division, not slop.
    if (its.used_slop() && its.last_length - its.size >= its.count) slop.add(file, its);
    if (file.length > 0 && file.length < file.block_size / 10) small.add(file, its);
  }
}

std::string total_size(Total bytes) {
  if (bytes <= UINT64_MAX) return human_bytes(saturated(bytes));
  return formatted("{:.1f} EiB", static_cast<double>(bytes) / 0x1p60);
}

std::string headline(const Cutter& cutter) {
  return formatted("{} for {} in {}", counted(saturated(cutter.count()), "map task"),
                   total_size(cutter.total_bytes()), counted(cutter.files().size(), "file"));
}

std::string reason_for(const Cutter& cutter) {
  if (cutter.files().empty()) return "0 map tasks: the input holds no files";
  const FileCensus census(cutter);
  std::vector<std::string> causes;
  if (census.cut.count > 0) {
    causes.push_back("splits of " + size_and_cause(cutter, census));
    if (census.fits.count > 0) {
      causes.push_back(formatted("{} in one split{}", counted(census.fits.count, "file"),
                                 census.fits.count > 1 ? " each" : ""));
    }
  } else if (census.fits.count == 1 && cutter.files().size() == 1) {
    causes.push_back("it fits in a split of " + size_and_cause(cutter, census));
  } else if (census.fits.count > 0) {
    causes.emplace_back("one for each, since a split never spans files");
  }
  if (census.whole.count > 0) causes.push_back(why_whole(cutter, census.whole));
  if (census.empty.count > 0) {
    causes.push_back(
        census.empty.count == 1
            ? "an empty file gets a task too"
            : formatted("{} get a task each", counted(census.empty.count, "empty file")));
  }
  return formatted("{}: {}", headline(cutter), joined(causes, "; "));
}

}  // namespace quern::planning
