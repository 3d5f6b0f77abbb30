package collate

import (
	"strconv"
	"strings"
)

// languages start the names of SQL Server's collations, and are listed by code page. All have the same rules here.
var languages = map[int]string{
	westernPage: `LATIN1_GENERAL DANISH_NORWEGIAN FINNISH_SWEDISH FRENCH FRISIAN GERMAN_PHONEBOOK ICELANDIC MODERN_SPANISH
		NORWEGIAN TRADITIONAL_SPANISH`,
	utf8Page: "INDIC_GENERAL",
	1250:     "ALBANIAN CROATIAN CZECH HUNGARIAN POLISH ROMANIAN SLOVAK SLOVENIAN",
	1251:     "CYRILLIC_GENERAL UKRAINIAN",
	1253:     "GREEK",
	1254:     "TURKISH",
	1255:     "HEBREW",
	1256:     "ARABIC",
	1257:     "ESTONIAN LATVIAN LITHUANIAN",
	1258:     "VIETNAMESE",
	874:      "THAI",
	932:      "JAPANESE",
	936:      "CHINESE_PRC",
	949:      "KOREAN_WANSUNG",
	950:      "CHINESE_TAIWAN_STROKE",
}

// exactName is PostgreSQL's other name for C. Outside its dialect, the name C itself ignores trailing spaces.
const exactName = "ucs_basic"

// Lookup finds the collation with a name such as Latin1_General_100_CS_AS.
func Lookup(name string) (Collation, bool) {
	name = strings.ToUpper(name)
	if name == "C" || name == "POSIX" {
		return Binary, true
	}
	if strings.EqualFold(name, exactName) {
		return C, true
	}
	options, page, ok := cutLanguage(strings.TrimPrefix(name, "SQL_"))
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
		case "AS", "KS", "WS", "SC", "VSS", "90", "100", "140":
		case "UTF8":
			page = utf8Page
		case "CP1":
			page = westernPage
		default:
			number, isPage := strings.CutPrefix(option, "CP")
			if !isPage {
				return 0, false
			}
			page, _ = strconv.Atoi(number) // zero is no page
		}
	}
	c, ok = c.inCodePage(page)
	return c, ok && c&padded != 0
}

func cutLanguage(name string) (options string, page int, ok bool) {
	for page, names := range languages {
		for language := range strings.FieldsSeq(names) {
			if options, ok := strings.CutPrefix(name, language+"_"); ok {
				return options, page, true
			}
		}
	}
	return "", 0, false
}

// String returns a name that Lookup maps to c.
func (c Collation) String() string {
	page := c.CodePage()
	name := page.family + c.options()
	switch {
	case c == C:
		return exactName
	case page.number == westernPage && c&linguistic != 0:
		return "SQL_Latin1_General_CP1" + c.options()
	case page.number == utf8Page && c&linguistic != 0:
		return name + "_SC_UTF8"
	case page.number == utf8Page:
		return name + "_UTF8"
	}
	return name
}

func (c Collation) options() string {
	if c&linguistic == 0 {
		return "_BIN2"
	}
	letterCase, accents := "_CS", "_AS"
	if c.IgnoresCase() {
		letterCase = "_CI"
	}
	if c.IgnoresAccents() {
		accents = "_AI"
	}
	return letterCase + accents
}
