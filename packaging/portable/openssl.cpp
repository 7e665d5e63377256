#include <openssl/crypto.h>

namespace {

// The system's openssl.cnf is for the system's OpenSSL. It may name options and modules that ours lacks.
[[gnu::constructor]] void skip_openssl_configuration() {
  OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
}

}  // namespace
