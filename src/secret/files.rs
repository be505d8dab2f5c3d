//! Files that hold credentials: known by their name, or by the private keys in their text.

use super::{blank, formats};
use crate::text::is_among;
use crate::util::source_files::is_source_file;

const NAMES: &str = ".npmrc .yarnrc.yml .pypirc .netrc _netrc .pgpass .my.cnf .htpasswd .dockercfg \
    .s3cfg .boto .dev.vars .mcp.json .vault-token .flaskenv .terraformrc .sentryclirc kubeconfig \
    auth.json token.json wp-config.php local.settings.json key.properties keystore.properties";
/// Anywhere after the first dot, so that a backup such as `server.key.bak` counts too.
const EXTENSIONS: &str = "env pem key p8 p12 pfx ppk jks keystore kdbx gpg asc ovpn tfvars tfstate \
    kubeconfig";
/// Anywhere in a name, once its punctuation is gone.
const WORDS: &str = "secret credential password passwd vaultpass serviceaccountkey \
    serviceaccountjson idrsa iddsa idecdsa ided25519";

/// Prose, notebooks, templates of pages and scenarios of tests.
const ABOUT_SECRETS: &str = "md mdx rst adoc ipynb cshtml razor twig hbs ejs haml feature";

/// `path` is relative to the project, with forward slashes.
pub fn are_likely_in(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let name = name.trim_end_matches('~');
    let is_named_so = |known: &str| {
        name.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    if name.starts_with(".env") || NAMES.split_ascii_whitespace().any(is_named_so) {
        return true;
    }
    // Code and docs about secrets are not secrets.
    if is_source_file(name)
        || name.rsplit_once('.').is_some_and(|(_, extension)| is_among(extension, ABOUT_SECRETS))
        || folders == ".github/workflows"
    {
        return false;
    }
    let letters = name.replace(['.', '-', '_'], "");
    name.starts_with("env.")
        || name.ends_with("_history")
        || name.split('.').skip(1).any(|extension| is_among(extension, EXTENSIONS))
        || WORDS.split_ascii_whitespace().any(|word| letters.contains(word))
        || folders.split('/').any(|folder| is_among(folder, "secret secrets credentials"))
}

/// A file that holds a private key gives nothing, unless it is source: then the key is blanked.
/// This cannot wait for the answer, where one line of a key would not be known as such.
pub fn without_private_keys(text: String, name: &str) -> Option<String> {
    if !formats::has_private_key(&text) {
        return Some(text);
    }
    is_source_file(name).then(|| blank(&text).into_owned())
}

#[cfg(test)]
mod tests {
    use super::are_likely_in;

    #[test]
    fn a_secret_is_known_under_its_usual_names_and_their_backups() {
        let paths = "secrets/db.txt prod.secrets.yaml k8s/db-secret.yaml aws_credentials \
            serviceAccountKey.json service-account.json .vault_pass .flaskenv env.production \
            prod.env .envrc .npmrc.bak terraform.tfstate.17.backup server.key.bak server.key~ \
            id_rsa.old .git-credentials android/key.properties .bash_history";
        paths.split_whitespace().for_each(|path| assert!(are_likely_in(path), "{path}"));
    }

    #[test]
    fn code_and_docs_about_secrets_are_not() {
        let paths = "src/secrets.py secrets/vault.go docs/secrets.md env.ts api.key.ts keys.json \
            environment.yml k8s/serviceaccount.yaml Views/ResetPassword.cshtml \
            .github/workflows/secret-scan.yml";
        paths.split_whitespace().for_each(|path| assert!(!are_likely_in(path), "{path}"));
    }
}
