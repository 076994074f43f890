#pragma once

#include <optional>
#include <quern/detail/job_settings.hpp>
#include <quern/detail/user_class.hpp>
#include <string>

#include "task/plan.hpp"

namespace quern {

/// The user's class that has this role in the job, if one has.
std::optional<detail::UserClass> find_class(const JobSpec& spec, detail::Role role);

/// A plan names a class by a label, which holds its number in this executable and its name.
/// class_labelled throws if this executable has no such class.
std::string label_of(std::size_t class_number);
detail::UserClass class_labelled(const std::string& label);

void assign_class(JobSpec::Classes& classes, detail::Role role, std::size_t class_number);

/// A registered class's name, for messages. Two lambdas of one function get different names.
std::string name_of_class(std::size_t class_number);

/// A type's name, as source code spells it.
std::string type_name(const std::type_info& type);

}  // namespace quern
