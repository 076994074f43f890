#pragma once

#include "kinds/streaming/pump.hpp"
#include "task/task_context.hpp"

/// Which key a reducer's command had got to when it failed. Only the number of bytes that it took
/// from its pipe is known, and a command reads several kilobytes at once.
namespace quern {

/// In a retry, makes the pump feed the input just before the earlier failure line by line, so that
/// the next failure can be traced to a record.
void slow_down_at_earlier_failure(Pump& pump, const AttemptSpec& spec);

/// Notes in the report where in `input` its `command_bytes_read` end, as `encoder` writes them.
void find_place_of_failure(RecordSource& input, CommandInput& encoder, AttemptReport& report);

}  // namespace quern
