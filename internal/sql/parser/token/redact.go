package token

import (
	"regexp"
	"slices"
	"strings"

	"mppd/internal/data/sqlerr"
)

const redacted = "***"

var (
	// secretName is a keyword, column or variable whose value is a secret: old_password and @secret_key, but not secretary.
	secretName = regexp.MustCompile(`(?i)(password|secret|pwd)([^a-z]|key|$)`)
	// secretInText is where a secret starts in dynamic SQL or a comment. Its end is not known.
	secretInText = regexp.MustCompile(`(?i)(?:password|secret)(?:[_\d]\w*)?[\])"]?(?:\s*(?:\w+\s*(?:\(\s*\w+\s*\))?\s*)?=|\s+[NE]?'|\s*(?:''|\$|/\*|--))`)
	// secretInAddress has, as its last group that matches, the secret of a URL or a connection string.
	secretInAddress = regexp.MustCompile(
		`(?i)://[^/:@\s]*:(\d*[^\d/\s]\S*|\d+)@|(?:\b(?:sig|pwd|(?:account|sharedaccess)key)|signature|token)=([^&;\s]+)`)
)

var secretHints = []string{"password", "secret", "pwd", "://", "sig=", "signature=", "token=", "key=", "create", "alter"}

// mayHaveSecret spares most texts the lexer.
func mayHaveSecret(text string) bool {
	folded := strings.ToLower(strings.ToUpper(text)) // which folds as (?i) does
	return slices.ContainsFunc(secretHints, func(hint string) bool { return strings.Contains(folded, hint) })
}

// Redact returns some SQL with *** in place of each password, key and signature.
// If the text did not parse, the end of a password is not known, so nothing after it is kept.
func Redact(text string, parsed bool) string {
	if !mayHaveSecret(text) {
		return text
	}
	tokens, end := leadingTokens(text)
	var out strings.Builder
	at, inSecret := 0, false
	mistyped := false // in a statement that takes a secret, whose keyword may be what is wrong
	for i, t := range tokens {
		out.WriteString(redactText(text[at:t.Pos])) // comments
		at = t.End
		isString := t.Kind == String || t.Kind == National
		isSecret := isString && (inSecret || mistyped || followsSecretName(tokens[:i]) || followsIdentity(tokens[:i]))
		switch {
		case !parsed && (isSecret || t.Key != "=" && followsSecretKeyword(tokens[:i])):
			return out.String() + redacted
		case isSecret:
			out.WriteString("'" + redacted + "'")
		case isString || t.Kind == Quoted:
			body := text[t.Pos : t.End-1]
			inSecret = secretInText.MatchString(body)
			out.WriteString(redactText(body) + text[t.End-1:t.End])
		default:
			out.WriteString(text[t.Pos:t.End])
		}
		inSecret = inSecret && t.Key != ";" && t.Key != "," // a concatenation may go on with the secret
		mistyped = !parsed && t.Key != ";" && (mistyped || definesSecret(tokens[:i+1]))
	}
	out.WriteString(redactText(text[at:end]))
	if end < len(text) && (inSecret || mistyped || followsSecretName(tokens)) {
		return out.String() + redacted
	}
	return out.String() + redactText(text[end:])
}

// leadingTokens returns the tokens of a text up to the first that is malformed, and where that starts.
func leadingTokens(text string) (tokens []Token, end int) {
	var malformed error
	defer sqlerr.Recover(&malformed)
	l := lexer{src: text}
	for l.skipSpace(); l.at < len(text); l.skipSpace() {
		end = l.at
		t := l.next()
		t.Pos, t.End = end, l.at
		l.tokens = append(l.tokens, t)
		tokens = l.tokens
	}
	return tokens, len(text)
}

// followsSecretName reports whether some tokens end with: name [ type ] [ "=" ].
func followsSecretName(before []Token) bool {
	const longest = 7 // @name AS type ( length ) =
	before = before[max(len(before)-longest, 0):]
	for i, t := range slices.Backward(before) {
		between := before[i+1:]
		switch {
		case t.Kind == String || t.Kind == National || t.Key == "," || t.Key == ";":
			return false
		case !secretName.MatchString(t.Text):
			if t.Kind == Variable {
				return false
			}
		case len(between) == 0:
			return true
		default:
			return between[len(between)-1].Key == "=" && (len(between) == 1 || t.Kind == Variable)
		}
	}
	return false
}

// followsIdentity reports whether some tokens end with: IDENTITY "=" string "," word "=". That word is SECRET, or was meant to be.
func followsIdentity(before []Token) bool {
	const length = 6
	last := before[max(len(before)-length, 0):]
	return len(last) == length && last[0].Key == "IDENTITY" && last[1].Key == "=" && last[3].Key == "," && last[5].Key == "="
}

// followsSecretKeyword reports whether some tokens end with an option that takes a secret, which may lack its quotes.
func followsSecretKeyword(before []Token) bool {
	n := len(before)
	if n > 0 && before[n-1].Key == "=" {
		return n > 1 && slices.Contains([]string{"PASSWORD", "OLD_PASSWORD", "SECRET"}, before[n-2].Key)
	}
	return n > 1 && before[n-1].Key == "PASSWORD" && (before[n-2].Key == "WITH" || n > 2 && definesSecret(before[:n-2]))
}

// definesSecret reports whether some tokens end with the kind of an object that has a secret.
func definesSecret(tokens []Token) bool {
	n := len(tokens)
	if n < 2 {
		return false
	}
	verb, kind := tokens[n-2].Key, tokens[n-1].Key
	return kind == "CREDENTIAL" && verb == "SCOPED" ||
		(verb == "CREATE" || verb == "ALTER") && slices.Contains([]string{"LOGIN", "USER", "ROLE", "MASTER", "CREDENTIAL"}, kind)
}

// redactText hides the secrets in a string or a comment.
func redactText(text string) string {
	if place := secretInText.FindStringIndex(text); place != nil {
		text = strings.TrimRight(text[:place[1]], "'") + redacted + text[len(strings.TrimRight(text, "*/ \t\r\n")):]
	}
	var out strings.Builder
	at := 0
	for _, place := range secretInAddress.FindAllStringSubmatchIndex(text, -1) {
		out.WriteString(text[at:max(place[2], place[4])] + redacted)
		at = max(place[3], place[5])
	}
	return out.String() + text[at:]
}
