#include "store/webhdfs/upload.h"

#include <algorithm>
#include <array>

#include "base/backoff.h"
#include "hadoop/rpc/remote_error.h"
#include "store/webhdfs/changes.h"
#include "store/webhdfs/reader.h"
#include "store/webhdfs/refusal.h"

namespace howdah::webhdfs {
namespace {

using namespace std::chrono_literals;

Result<void> send_whole(Service& service, const Call& call, Route& route, std::string_view bytes) {
  return attempt([&] {
    Upload upload(service, call, route, bytes.size());
    throw_if_cancelled();
    const CleanupScope settle;
    if (!bytes.empty()) upload.write(bytes);
    upload.finish();
  });
}

/// The error of a request that is harmless to repeat, whatever became of it.
Error as_lost(const Error& error) {
  if (error.code() != ErrorCode::outcome_unknown) return error;
  return {ErrorCode::connection, error.message()};
}

/// Whether the file is closed, and has `bytes` at `offset`.
bool has_at(Service& service, const PinnedFile& file, std::uint64_t offset,
            std::string_view bytes) {
  if (is_being_written(service, file.path())) return false;
  const PinnedFile grown(service, file.path(), file.now(service, true));
  if (grown.entry().size < offset + bytes.size()) return false;
  std::string found;
  read_range(service, grown, offset, bytes.size(), [&](std::string_view more) { found += more; });
  return found == bytes;
}

}  // namespace

Upload::Upload(Service& service, const Call& call, Route& route,
               std::optional<std::uint64_t> length)
    : exchange_(service.upload(call, route, length)) {
  if (!exchange_ && length != 0U) {
    fail(ErrorCode::protocol, "the server did not say where to send the file's bytes");
  }
}

void Upload::write(std::string_view bytes) {
  const Result<bool> taken = exchange_->write(bytes);
  if (!taken) throw hadoop::with_trust_mend(taken.error());
  if (*taken) return;
  finish();
  fail(ErrorCode::outcome_unknown, "the server answered before it had all of the file's bytes");
}

void Upload::finish() {
  if (!exchange_) return;
  const Answer answer = answer_to(std::move(exchange_));
  if (!answer.body) {
    constexpr int too_many_requests = 429;
    const Error error = refusal(answer.head, true);
    // A NameNode's "later" or "elsewhere" may have come as the file was closed, after its bytes.
    const bool may_be_late = answer.head.status != too_many_requests &&
                             hadoop::remedy_for(error) != hadoop::Remedy::none;
    throw may_be_late ? Error(ErrorCode::outcome_unknown, error.message()) : error;
  }
  // Reading to the end keeps the connection for the next request.
  std::string unused;
  std::ignore = attempt([&] { net::read_body(*answer.body, unused, longest_reply); });
}

Call with_mode(Call call, std::uint16_t permissions, std::uint16_t umask) {
  // Below a default ACL, the mode before the umask is the one that counts.
  const unsigned mode = permissions & 01777U;
  call.parameters += fmt::format("&permission={:o}&unmaskedpermission={:o}", mode & ~umask, mode);
  return call;
}

Call create_call(const Service& service, const std::string& path, const CreateOptions& options) {
  const Settings& settings = service.settings;
  Call call{.method = "PUT", .op = "CREATE", .path = path, .parameters = "&overwrite=false"};
  if (settings.is_data_lake) {
    call.parameters += "&write=true&syncFlag=CLOSE";
  } else if (!service.lacks.create_flags) {
    const bool replicated = options.appendable && !service.lacks.replicated_flag;
    net::add_parameter(call.parameters, "createflag",
                       replicated ? "CREATE,SYNC_BLOCK,SHOULD_REPLICATE" : "CREATE,SYNC_BLOCK");
  }
  call.parameters += settings.layout;
  return with_mode(std::move(call), options.permissions, settings.umask);
}

Call append_call(const Service& service, const PinnedFile& file) {
  return {.method = "POST",
          .op = "APPEND",
          .path = file.path(),
          .parameters = service.settings.is_data_lake ? "&append=true&syncFlag=CLOSE" : ""};
}

void create_with(Service& service, const std::string& path, const CreateOptions& options,
                 std::string_view bytes) {
  for (Route route;;) {
    const Call call = create_call(service, path, options);
    const Result<void> made = send_whole(service, call, route, bytes);
    if (made) return;
    if (is_unknown_to_server(made) && call.parameters.contains("createflag") &&
        made.error().message().contains("CreateFlag")) {
      const bool was_replicated = call.parameters.contains("SHOULD_REPLICATE");
      (was_replicated ? service.lacks.replicated_flag : service.lacks.create_flags) = true;
      continue;
    }
    // Nobody else knows a temporary name, so whatever a lost request left there can go.
    const bool starts_over = options.temporary && failed_with(made, ErrorCode::outcome_unknown);
    const Error error = starts_over ? as_lost(made.error()) : made.error();
    if (!service.try_again(route, error)) throw Error(error);
    if (starts_over && stat_if_any(service, path)) remove(service, path, false);
  }
}

void append_to(Service& service, const PinnedFile& file, std::string_view bytes) {
  Backoff turn(10ms, 1s, service.settings.lease_wait);
  for (Route route;;) {
    const std::uint64_t length = file.now(service, true).size;
    const Result<void> sent = send_whole(service, append_call(service, file), route, bytes);
    if (sent) return;
    if (failed_with(sent, ErrorCode::busy) && turn.sleep()) continue;
    const Error error = bytes.empty() ? as_lost(sent.error()) : sent.error();
    if (error.code() == ErrorCode::outcome_unknown &&
        is_settled([&] { return has_at(service, file, length, bytes); })) {
      return;
    }
    if (!service.try_again(route, error)) throw Error(error);
  }
}

bool added_nothing(const Error& error) {
  using enum ErrorCode;
  constexpr std::array up_front{busy,       permission_denied, is_a_directory, unsupported,
                                connection, timeout,           protocol};
  // A token may expire at any point.
  const bool by_filter = error.code() == authentication && error.remote_type().empty();
  return by_filter || std::ranges::contains(up_front, error.code()) ||
         hadoop::remedy_for(error) != hadoop::Remedy::none;
}

}  // namespace howdah::webhdfs
