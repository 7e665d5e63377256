#include "net/tls.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "base/error.hpp"

namespace wattmark::net {
namespace {

std::string openssl_reason() {
  const unsigned long code = ERR_peek_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return errno_text(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason != nullptr ? reason : "unknown error";
}

// A portable binary brings Debian's OpenSSL, and with it Debian's paths, to other distributions.
void trust_system_authorities(SSL_CTX* context) {
  SSL_CTX_set_default_verify_paths(context);
  if (std::getenv("SSL_CERT_FILE") != nullptr || std::getenv("SSL_CERT_DIR") != nullptr ||
      ::access(X509_get_default_cert_dir(), F_OK) == 0 || ::access(X509_get_default_cert_file(), F_OK) == 0)
    return;
  for (const char* bundle : {"/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/certs/ca-certificates.crt",
                             "/etc/ssl/ca-bundle.pem", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem"}) {
    if (SSL_CTX_load_verify_file(context, bundle) == 1) break;
  }
  ERR_clear_error();
}

}  // namespace

TlsContext::TlsContext(const std::string& ca_file)
    : context_(SSL_CTX_new(TLS_client_method()), SSL_CTX_free) {
  if (!context_) throw Failure("cannot set up TLS: " + openssl_reason());
  SSL_CTX_set_min_proto_version(context_.get(), TLS1_2_VERSION);
  SSL_CTX_set_verify(context_.get(), SSL_VERIFY_PEER, nullptr);
  if (ca_file.empty()) {
    trust_system_authorities(context_.get());
  } else if (SSL_CTX_load_verify_file(context_.get(), ca_file.c_str()) != 1) {
    throw InputError({ca_file}, "cannot read certificates: " + openssl_reason(),
                     "give a PEM file that holds the certificate of the server's authority");
  }
}

TlsSession::TlsSession(const TlsContext& context, const std::string& host)
    : session_(SSL_new(context.context_.get()), SSL_free) {
  if (!session_) throw Failure("cannot set up TLS: " + openssl_reason());
  SSL* ssl = session_.get();
  SSL_set_bio(ssl, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host.c_str()) != 1) {
    SSL_set_tlsext_host_name(ssl, host.c_str());
    if (SSL_set1_host(ssl, host.c_str()) != 1) throw Failure("cannot set up TLS: " + openssl_reason());
  }
  SSL_set_connect_state(ssl);
  SSL_do_handshake(ssl);
}

TlsSession::State TlsSession::receive(std::string_view wire, std::string& plain) {
  SSL* ssl = session_.get();
  ERR_clear_error();
  BIO_write(SSL_get_rbio(ssl), wire.data(), static_cast<int>(wire.size()));
  thread_local std::array<char, 16384> record;
  int size = 0;
  while ((size = SSL_read(ssl, record.data(), record.size())) > 0) plain.append(record.data(), size);
  switch (SSL_get_error(ssl, size)) {
    case SSL_ERROR_WANT_READ:
      return SSL_is_init_finished(ssl) == 1 ? State::open : State::handshaking;
    case SSL_ERROR_ZERO_RETURN:
      return State::closed;
    default:
      return fail();
  }
}

TlsSession::State TlsSession::fail() {
  error_ = openssl_reason();
  const long result = SSL_get_verify_result(session_.get());
  if (result == X509_V_ERR_HOSTNAME_MISMATCH || result == X509_V_ERR_IP_ADDRESS_MISMATCH) {
    error_ = "the certificate is for another name than the URL's host; use a name that it lists";
  } else if (result == X509_V_ERR_CERT_HAS_EXPIRED || result == X509_V_ERR_CERT_NOT_YET_VALID) {
    error_ = "the certificate is out of date; renew it, or check this machine's clock";
  } else if (result != X509_V_OK) {
    error_ = std::string("the certificate is not trusted (") + X509_verify_cert_error_string(result) +
             "); for a private authority give --ca-file";
  } else if (error_ == "wrong version number") {
    error_ = "the server does not speak TLS; try http://";
  }
  return State::failed;
}

void TlsSession::send(std::string_view plain) {
  std::size_t written = 0;
  SSL_write_ex(session_.get(), plain.data(), plain.size(), &written);  // Into memory, so never partial.
}

std::string TlsSession::take_output() {
  BIO* pending = SSL_get_wbio(session_.get());
  std::string wire(BIO_ctrl_pending(pending), '\0');
  if (!wire.empty()) BIO_read(pending, wire.data(), static_cast<int>(wire.size()));
  return wire;
}

}  // namespace wattmark::net
