#include "ops/spread/access.h"

#include <fmt/ranges.h>

#include <ranges>

#include "connection/cluster_settings.h"
#include "connection/connections.h"
#include "hadoop/conf/secrets.h"
#include "ops/options/common.h"

namespace howdah::spread {
namespace {

/// Well within the day that a token lasts by default.
constexpr std::chrono::minutes renewal_interval{10};

std::string option_kind(std::string_view role) { return fmt::format("{}-option", role); }

/// Those that tell which cluster, and none that tells who.
OptionValues cluster_options(const ClientOptions& options) {
  for (const std::string& setting : options.settings) {
    const std::size_t equals = setting.find('=');
    const std::string key = setting.substr(0, equals);
    if (hadoop::reveals_secret(key, setting.substr(equals + 1))) {
      fail(ErrorCode::usage,
           "the setting {} holds a secret, which is not sent to other machines; write "
           "${{env.NAME}} or ${{file./path}}, and give them that",
           key);
    }
  }
  OptionValues values{{"D", options.settings},
                      {"retries", {std::to_string(options.retries)}},
                      {"retry-interval", {fmt::format("{}ms", options.retry_interval.count())}}};
  if (!options.conf.empty()) values["conf"] = {options.conf};
  if (!options.fs.empty()) values["fs"] = {options.fs};
  return values;
}

bool names_login(const ClientOptions& options) {
  return !options.principal.empty() || !options.keytab.empty() || !options.ticket_cache.empty();
}

}  // namespace

Grant::Grant(const Client& client, std::string_view given, Location location, std::string_view role,
             SheetWriter& job)
    : location_(std::move(location)), issuer_(location_.store->token_issuer()) {
  const ClusterSource source = client.connections().source_of(given);
  const ClientOptions& options = source.options;
  OptionValues values = cluster_options(options);
  if (issuer_) {
    const Ambient ambient = source.connection.empty() ? Ambient::used : Ambient::ignored;
    const hadoop::Configuration configuration = load_configuration(options, ambient);
    const hadoop::Identity identity = names_login(options)
                                          ? hadoop::Identity()
                                          : choose_identity(options, configuration, ambient);
    if (names_login(options) || identity.kerberos) {
      const auto all = tokens(identity.credentials ? *identity.credentials : hadoop::Credentials());
      values["D"].push_back(fmt::format(
          "hadoop.tokens={}", fmt::join(all | std::views::transform(hadoop::encode_token), ",")));
    } else {
      values["user"] = {identity.user};
      if (!identity.proxy_user.empty()) values["proxy-user"] = {identity.proxy_user};
    }
  }
  // A saved connection has been spelt out, so its paths are those of the default file system.
  const std::size_t name_size = source.connection.empty() ? 0 : source.connection.size() + 1;
  job.add(role).field("url", location_.url().substr(name_size));
  write_options(job, option_kind(role), values);
  if (!issued_.empty()) keep_renewing();
}

Grant::~Grant() {
  renewer_ = {};
  const CleanupScope cleanup;
  // One that cannot be cancelled expires.
  for (const hadoop::Token& token : issued_) std::ignore = attempt([&] { issuer_->cancel(token); });
}

/// A driver that runs on tokens itself, as in a YARN container, can get no others.
std::vector<hadoop::Token> Grant::tokens(const hadoop::Credentials& inherited) {
  std::vector<hadoop::Token> own;
  for (const hadoop::Token& token : inherited.tokens | std::views::values) {
    if (issuer_->recognises(token)) own.push_back(token);
  }
  if (!own.empty()) return own;
  const hadoop::Credentials fetched = issuer_->issue("");
  for (const hadoop::Token& token : fetched.tokens | std::views::values) issued_.push_back(token);
  return issued_;
}

void Grant::keep_renewing() {
  renewer_ = std::jthread([this](const std::stop_token& stop) {
    const CancelScope scope(stop);
    while (attempt([] { sleep_for(renewal_interval); })) {
      // If this keeps failing, the tasks say that their token has expired.
      for (const hadoop::Token& token : issued_)
        std::ignore = attempt([&] { issuer_->renew(token); });
    }
  });
}

Place reach(const Sheet& job, std::string_view role) {
  Client client(
      Binding(client_declaration(), read_options(job, option_kind(role)), false).options());
  Location location = client.connections().resolve(job.one(role).text("url"), Intent::change);
  return {.client = std::move(client), .location = std::move(location)};
}

void check_same_file(Store& store, const std::string& path, const Entry& listed) {
  const Result<Entry> now = store.stat(path).result();
  if (!failed_with(now, ErrorCode::not_found)) {
    const Entry entry = unwrap(now);
    if (entry.id == listed.id && entry.version == listed.version) return;
  }
  fail(ErrorCode::changed,
       "{}: is not the file that the driver listed; it was removed or replaced, or not every "
       "machine sees it",
       store.url(path));
}

}  // namespace howdah::spread
