#include "store/viewfs/view_tokens.h"

#include <algorithm>

#include "hadoop/auth/credentials.h"

namespace howdah {
namespace {

using hadoop::Token;
using Issuers = std::vector<std::unique_ptr<TokenIssuer>>;

class JointIssuer final : public TokenIssuer {
 public:
  explicit JointIssuer(Issuers issuers) : issuers_(std::move(issuers)) {}

  hadoop::Credentials issue(const std::string& renewer) override {
    hadoop::Credentials all;
    for (const auto& issuer : issuers_) {
      hadoop::Credentials its = issuer->issue(renewer);
      // Clusters that share a KMS need only one token of it.
      all.tokens.merge(its.tokens);
      all.secrets.merge(its.secrets);
    }
    return all;
  }

  [[nodiscard]] bool recognises(const Token& token) override {
    return find(token) != issuers_.end();
  }
  Timestamp renew(const Token& token) override { return issuer_of(token).renew(token); }
  void cancel(const Token& token) override { issuer_of(token).cancel(token); }

 private:
  [[nodiscard]] Issuers::const_iterator find(const Token& token) const {
    return std::ranges::find_if(issuers_, [&](const auto& one) { return one->recognises(token); });
  }

  [[nodiscard]] TokenIssuer& issuer_of(const Token& token) const {
    const auto found = find(token);
    if (found == issuers_.end()) fail(ErrorCode::usage, "no mount leads to {}", token.service);
    return **found;
  }

  Issuers issuers_;
};

}  // namespace

std::unique_ptr<TokenIssuer> joint_token_issuer(std::span<const std::shared_ptr<Store>> targets) {
  Issuers issuers;
  for (const auto& target : targets) {
    if (auto issuer = target->token_issuer()) issuers.push_back(std::move(issuer));
  }
  if (issuers.empty()) return nullptr;
  return std::make_unique<JointIssuer>(std::move(issuers));
}

}  // namespace howdah
