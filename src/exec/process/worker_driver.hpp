#pragma once

#include "job/ledger.hpp"

namespace quern {

/// As run_tasks_here, but in a worker process. If that dies, the attempt to blame fails, and
/// another worker carries on, first making the map output again. The first worker runs under
/// `reaper`, if the caller has started one ahead of time, and stops that reaper when it ends.
void run_tasks_in_worker(const PlannedJob& job, SideFiles& side_files, Ledger& ledger,
                         JobObserver& observer, std::shared_ptr<Reaper> reaper = nullptr);

/// The command that starts such a worker in `folder`. The caller adds its descriptors.
Command worker_command(const PlannedJob& job, const TaskFolder& folder);
/// The message that the worker reads from kWorkerJobDescriptor.
std::string worker_orders(const PlannedJob& job, const TaskFolder& folder, const Ledger& ledger);

}  // namespace quern
