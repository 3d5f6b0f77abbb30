package function

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Reference describes every function, in Markdown tables by topic.
func Reference() string {
	rows := map[Topic][]string{}
	add := func(topic Topic, names, signatures []string, doc string, e Example) {
		cell := func(text string) string { return strings.ReplaceAll(text, "|", `\|`) }
		rows[topic] = append(rows[topic], fmt.Sprintf("| `%s` | %s | %s | `%s` → `%s` |\n",
			cell(strings.Join(names, "`, `")), strings.Join(signatures, "<br>"), cell(doc), cell(e.SQL), cell(e.Want)))
	}
	for _, name := range slices.Compact(slices.Collect(Names())) {
		if f := scalars[name]; f != nil && f.Name == name {
			add(f.Topic, append([]string{name}, f.Aliases...), f.Signatures(), describe(f.Doc, f.Differences), f.Example)
		}
		if f := aggregates[name]; f != nil && f.Name == name {
			var signatures []string
			for _, p := range f.Params {
				signatures = append(signatures, "("+p.Name+")")
			}
			add("Aggregates", append([]string{name}, f.Aliases...), signatures, describe(f.Doc, f.Differences), f.Example)
		}
		for f := tables[name]; f != nil; f = f.Next {
			shape := Scalar{Overloads: []Overload{{Params: f.Params, Optional: f.Optional}}}
			add("Table functions", []string{name}, shape.Signatures(), f.Doc, f.Example)
		}
	}
	var page strings.Builder
	for _, topic := range slices.Sorted(maps.Keys(rows)) {
		fmt.Fprintf(&page, "\n## %s\n\n| Name | Arguments | What it does | Example |\n| --- | --- | --- | --- |\n%s", topic, strings.Join(rows[topic], ""))
	}
	return page.String()
}

func describe(doc string, differences []Difference) string {
	for _, d := range differences {
		doc += fmt.Sprintf("<br>In `%s`: %s", d.Dialect, d.Doc)
	}
	return doc
}
