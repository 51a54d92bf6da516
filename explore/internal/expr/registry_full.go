package expr

import "slices"

// fullSections lists what only the full build has. A section continues the lean one of its title.
func fullSections() []section {
	return []section{
		{"Logic and NULL", namedConditionals()},
		{"Arithmetic", tryFunctions()},
		{"Mathematics", namedMath()},
		{"Bits", bitFunctions()},
		{"Strings", namedStrings()},
		{"Patterns", regexpFunctions()},
		{"Formatting", slices.Concat(formattingFunctions(), pictureFunctions())},
		{"Encodings and URLs", slices.Concat(encodingFunctions(), urlFunctions())},
		{"Hashes", hashFunctions()},
		{"Dates and times", slices.Concat(namedTimes(), timeOfDayFunctions(), intervalFunctions())},
		{"Making and converting times", slices.Concat(timeConversions(), timeConstructors(), zoneFunctions())},
		{"Arrays, maps and structs", slices.Concat(arrayFunctions(), mapFunctions())},
		{"Lambdas", lambdaFunctions()},
		{"JSON and variants", slices.Concat(jsonFunctions(), variantFunctions())},
		{"Types", namedCasts()},
	}
}

// merged puts each new section after the one that it follows in more.
func merged(sections, more []section) []section {
	at := 0
	for _, s := range more {
		if known := slices.IndexFunc(sections, func(lean section) bool { return lean.title == s.title }); known >= 0 {
			at = known
			sections[at].functions = append(sections[at].functions, s.functions...)
		} else {
			at++
			sections = slices.Insert(sections, at, s)
		}
	}
	return sections
}
