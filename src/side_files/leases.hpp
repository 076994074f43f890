#pragma once

#include <set>
#include <string>
#include <string_view>

namespace quern {

/// Records what a job holds, for other jobs that cannot see its locks: Lustre may have none, and
/// NFS with `nolock` keeps them to one machine. A lease is an empty file, whose name tells what is
/// held and by whom. It ends with its process, or after 30 days if that is on another machine.
class Leases {
 public:
  /// Makes the folder if need be, and removes the leases that have ended.
  Leases(std::string folder, std::string_view job_id);
  Leases(const Leases&) = delete;
  Leases& operator=(const Leases&) = delete;
  ~Leases();

  void take(std::string_view name);
  void drop(std::string_view name) noexcept;

  /// Whether another job has a lease on the name. If `locks_work`, only the jobs of other machines
  /// count, since locks then show what this machine's jobs hold.
  [[nodiscard]] bool is_taken_by_another(std::string_view name, bool locks_work) const;

 private:
  [[nodiscard]] std::string file_name(std::string_view name) const;
  [[nodiscard]] bool is_of_this_machine(const std::string& file_name) const;
  [[nodiscard]] bool has_ended(const std::string& file_name) const;

  std::string folder_;
  std::string machine_;
  std::string holder_;           ///< `.MACHINE.PROCESS.JOB`, which ends this job's file names.
  std::set<std::string> taken_;  ///< File names.
};

}  // namespace quern
