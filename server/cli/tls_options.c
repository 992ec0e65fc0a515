#include "server/cli/tls_options.h"

int sinew_tls_from_options(const sinew_arguments *arguments, const char *folder, sinew_tls_settings *settings) {
    const char *certificate = sinew_option_value(arguments, "tls-cert");
    const char *key = sinew_option_value(arguments, "tls-key");
    *settings = (sinew_tls_settings){
        .certificate = certificate,
        .key = key ? key : certificate,
        .self_signed = sinew_option_value(arguments, "tls-self-signed") != NULL,
        .folder = folder,
        .plain_from = sinew_option_values(arguments, "plain-from"),
    };
    if (key && !certificate)
        return sinew_bad_usage(arguments, "--tls-key needs --tls-cert");
    if (certificate && settings->self_signed)
        return sinew_bad_usage(arguments, "give --tls-cert or --tls-self-signed, not both");
    if (settings->plain_from->count > 0 && !sinew_tls_is_wanted(settings))
        return sinew_bad_usage(arguments, "--plain-from needs --tls-cert or --tls-self-signed");
    return SINEW_EXIT_OK;
}
