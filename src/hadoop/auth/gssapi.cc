#include "hadoop/auth/gssapi.h"

#include "hadoop/auth/kdc_deadline.h"
#include "hadoop/auth/krb5_library.h"

namespace howdah::hadoop {
namespace {

gss_buffer_desc buffer_of(std::string_view bytes) {
  return {.length = bytes.size(), .value = const_cast<char*>(bytes.data())};
}

/// Takes over a buffer that the library filled.
std::string take(gss_buffer_desc& buffer) {
  std::string bytes(static_cast<const char*>(buffer.value), buffer.length);
  OM_uint32 ignored = 0;
  krb5().gss_release_buffer(&ignored, &buffer);
  return bytes;
}

/// Calls `function(&minor, arguments...)` and gives its major status, unless that is an error.
template <class Function, class... Arguments>
OM_uint32 checked(std::string_view doing, Function function, Arguments... arguments) {
  OM_uint32 minor = 0;
  const OM_uint32 major = function(&minor, arguments...);
  if (GSS_ERROR(major) == 0) return major;
  OM_uint32 ignored = 0;
  OM_uint32 more = 0;
  gss_buffer_desc text{};
  krb5().gss_display_status(&ignored, minor != 0 ? minor : major,
                            minor != 0 ? GSS_C_MECH_CODE : GSS_C_GSS_CODE, GSS_C_NO_OID, &more,
                            &text);
  throw kerberos_error(static_cast<krb5_error_code>(minor), doing, take(text));
}

/// The object identifiers 1.2.840.113554.1.2.2 (Kerberos) and, with a further 1, its name type.
constexpr std::string_view principal_name_oid = "\x2a\x86\x48\x86\xf7\x12\x01\x02\x02\x01";

gss_OID_desc oid_of(std::string_view bytes) {
  return {.length = static_cast<OM_uint32>(bytes.size()),
          .elements = const_cast<char*>(bytes.data())};
}

}  // namespace

class GssContext::State {
 public:
  State(Tickets::Pointer tickets, const std::string& server)
      : tickets_(std::move(tickets)),
        server_name_(server),
        doing_(fmt::format("cannot authenticate as {} to {}", tickets_->principal, server)) {}

  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    OM_uint32 ignored = 0;
    krb5().gss_delete_sec_context(&ignored, &context, GSS_C_NO_BUFFER);
    krb5().gss_release_name(&ignored, &server_);
    krb5().gss_release_cred(&ignored, &credential_);
  }

  std::string start() {
    gss_buffer_desc name = buffer_of(server_name_);
    gss_OID_desc name_type = oid_of(principal_name_oid);
    checked(doing_, krb5().gss_import_name, &name, &name_type, &server_);
    gss_key_value_element_desc cache{.key = "ccache", .value = tickets_->cache_name.c_str()};
    const gss_key_value_set_desc store{.count = 1, .elements = &cache};
    gss_OID_set_desc mechanisms{.count = 1, .elements = &mechanism_};
    checked(doing_, krb5().gss_acquire_cred_from, GSS_C_NO_NAME, GSS_C_INDEFINITE, &mechanisms,
            GSS_C_INITIATE, &store, &credential_, nullptr, nullptr);
    return step({});
  }

  std::string step(std::string_view token) {
    constexpr OM_uint32 flags =
        GSS_C_MUTUAL_FLAG | GSS_C_SEQUENCE_FLAG | GSS_C_INTEG_FLAG | GSS_C_CONF_FLAG;
    gss_buffer_desc input = buffer_of(token);
    gss_buffer_desc output{};
    established = checked(doing_, krb5().gss_init_sec_context, credential_, &context, server_,
                          &mechanism_, flags, 0, GSS_C_NO_CHANNEL_BINDINGS, &input, nullptr,
                          &output, nullptr, nullptr) == GSS_S_COMPLETE;
    return take(output);
  }

  gss_ctx_id_t context = GSS_C_NO_CONTEXT;
  bool established = false;

 private:
  Tickets::Pointer tickets_;
  std::string server_name_;
  std::string doing_;
  gss_OID_desc mechanism_ = oid_of(principal_name_oid.substr(0, principal_name_oid.size() - 1));
  gss_name_t server_ = GSS_C_NO_NAME;
  gss_cred_id_t credential_ = GSS_C_NO_CREDENTIAL;
};

GssContext::GssContext(KerberosLogin& login, const std::string& server)
    : state_(std::make_shared<State>(login.tickets(), server)),
      first_token_(with_kdc_deadline([state = state_] { return state->start(); })) {}

const std::string& GssContext::first_token() const { return first_token_; }

std::string GssContext::step(std::string_view token) { return state_->step(token); }

bool GssContext::is_established() const { return state_->established; }

std::string GssContext::wrap(std::string_view plain, bool encrypt) {
  gss_buffer_desc input = buffer_of(plain);
  gss_buffer_desc output{};
  checked("cannot protect a message", krb5().gss_wrap, state_->context, encrypt ? 1 : 0,
          GSS_C_QOP_DEFAULT, &input, nullptr, &output);
  return take(output);
}

std::string GssContext::unwrap(std::string_view token, bool encrypted) {
  gss_buffer_desc input = buffer_of(token);
  gss_buffer_desc output{};
  int was_encrypted = 0;
  const OM_uint32 status = checked("a protected message was altered on its way", krb5().gss_unwrap,
                                   state_->context, &input, &output, &was_encrypted, nullptr);
  std::string plain = take(output);
  if (status != GSS_S_COMPLETE || (encrypted && was_encrypted == 0)) {
    fail(ErrorCode::protocol, "a protected message came out of order or without its encryption");
  }
  return plain;
}

namespace {

class Gssapi final : public SaslMechanism {
 public:
  Gssapi(KerberosLogin& login, const std::string& server, std::vector<Protection> accepted)
      : context_(login, server), accepted_(std::move(accepted)) {}

  std::string respond(std::string_view challenge) override {
    if (!std::exchange(started_, true)) return context_.first_token();
    if (!context_.is_established()) return context_.step(challenge);
    // Each side sends its protection bits, then the size of its buffer in three bytes.
    const std::string offer = context_.unwrap(challenge, false);
    if (offer.size() != 4)
      fail(ErrorCode::protocol, "the server's offer of protection is malformed");
    protection_ = choose_protection(accepted_, static_cast<unsigned char>(offer[0]));
    return context_.wrap(std::string{static_cast<char>(*protection_), 1, 0, 0}, false);
  }

  [[nodiscard]] bool is_complete() const override { return protection_.has_value(); }
  [[nodiscard]] Protection protection() const override { return *protection_; }

  std::string wrap(std::string_view plain) override {
    return context_.wrap(plain, protection_ == Protection::privacy);
  }

  std::string unwrap(std::string_view token) override {
    return context_.unwrap(token, protection_ == Protection::privacy);
  }

 private:
  GssContext context_;
  std::vector<Protection> accepted_;
  bool started_ = false;
  std::optional<Protection> protection_;
};

}  // namespace

std::unique_ptr<SaslMechanism> make_gssapi(KerberosLogin& login, const std::string& server,
                                           std::vector<Protection> accepted) {
  return std::make_unique<Gssapi>(login, server, std::move(accepted));
}

}  // namespace howdah::hadoop
