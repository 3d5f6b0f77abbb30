package collate

import "strings"

// languages start the names of SQL Server's collations. All have the same rules here: only the options count.
var languages = strings.Fields(`LATIN1_GENERAL ALBANIAN ARABIC CHINESE_PRC CHINESE_TAIWAN_STROKE CROATIAN CYRILLIC_GENERAL CZECH
	DANISH_NORWEGIAN ESTONIAN FINNISH_SWEDISH FRENCH FRISIAN GERMAN_PHONEBOOK GREEK HEBREW HUNGARIAN ICELANDIC INDIC_GENERAL
	JAPANESE KOREAN_WANSUNG LATVIAN LITHUANIAN MODERN_SPANISH NORWEGIAN POLISH ROMANIAN SLOVAK SLOVENIAN THAI
	TRADITIONAL_SPANISH TURKISH UKRAINIAN VIETNAMESE`)

// Lookup finds the collation with a name such as Latin1_General_100_CS_AS.
func Lookup(name string) (Collation, bool) {
	name = strings.ToUpper(name)
	if name == "C" || name == "POSIX" {
		return Binary, true
	}
	options, ok := cutLanguage(strings.TrimPrefix(name, "SQL_"))
	if !ok {
		return 0, false
	}
	var c Collation
	for option := range strings.SplitSeq(options, "_") {
		switch option {
		case "BIN", "BIN2":
			c |= Binary
		case "CI":
			c |= Default
		case "CS":
			c |= padded | linguistic
		case "AI":
			c |= ignoreAccents
		case "AS", "KS", "WS", "SC", "VSS", "UTF8", "90", "100", "140",
			"CP1", "CP437", "CP850", "CP1250", "CP1251", "CP1253", "CP1254", "CP1255", "CP1256", "CP1257":
		default:
			return 0, false
		}
	}
	return c, c&padded != 0
}

func cutLanguage(name string) (options string, ok bool) {
	for _, language := range languages {
		if options, ok := strings.CutPrefix(name, language+"_"); ok {
			return options, true
		}
	}
	return "", false
}

// String returns a name that Lookup maps to c.
func (c Collation) String() string {
	if c&linguistic == 0 {
		return "Latin1_General_100_BIN2"
	}
	name := []byte(DefaultName)
	if !c.IgnoresCase() {
		name[len(name)-4] = 'S'
	}
	if c.IgnoresAccents() {
		name[len(name)-1] = 'I'
	}
	return string(name)
}
