#pragma once

#include <memory>
#include <span>
#include <vector>

#include "fs/file_systems.hpp"
#include "task/plan.hpp"

/// Planning for a file system that downloads and uploads in the background, as S3's does.
namespace quern {

/// Whether each task that writes output ends by waiting for the rest of its upload.
bool uploads_output(const JobPlan& plan);

/// Charges each task's share of the budget with the transfers of its reader and its writer.
void add_transfer_memory(JobPlan& plan, const FileSystems& file_systems);

/// Tells file systems that these groups of maps will run, in this order, so that they can prefetch.
/// The hint holds until the result is destroyed.
std::vector<std::unique_ptr<Interface>> expect_maps(
    const JobPlan& plan, std::span<const std::vector<std::uint32_t>> groups,
    FileSystems& file_systems);

}  // namespace quern
