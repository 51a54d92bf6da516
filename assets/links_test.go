package assets_test

import (
	"encoding/json"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/evanw/esbuild/pkg/api"
)

// linkChecker answers each fragment with a line: "opens", "refused", or what is wrong.
const linkChecker = `
import { deepStrictEqual } from "node:assert";
import { createInterface } from "node:readline";
import { readLink, writeLink } from "./src/links/format";

function check(fragment) {
  let link;
  try {
    link = readLink(fragment).link;
  } catch (error) {
    // A TypeError or URIError is the runtime's wording, not ours.
    return error.constructor === Error ? "refused" : String(error);
  }
  try {
    deepStrictEqual(readLink(writeLink(link)), { link, problems: [] });
    return "opens";
  } catch (error) {
    return "written again as " + writeLink(link) + ": " + error.message;
  }
}
createInterface({ input: process.stdin }).on("line", (line) => console.log(JSON.stringify(check(JSON.parse(line)))));
`

// startLinkChecker runs the page's own reader of links under Node.
func startLinkChecker(f *testing.F) func(t *testing.T, fragment string) string {
	script := filepath.Join(f.TempDir(), "check.cjs")
	built := api.Build(api.BuildOptions{
		Stdin: &api.StdinOptions{Contents: linkChecker, ResolveDir: "."}, Platform: api.PlatformNode, Bundle: true, Outfile: script, Write: true,
	})
	if len(built.Errors) > 0 {
		f.Fatal(built.Errors[0].Text)
	}
	node := exec.CommandContext(f.Context(), "node", script)
	input, inputErr := node.StdinPipe()
	output, outputErr := node.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, node.Start()); err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { _ = node.Wait() }) // the context has ended it
	questions, answers := json.NewEncoder(input), json.NewDecoder(output)
	return func(t *testing.T, fragment string) (verdict string) {
		if err := errors.Join(questions.Encode(fragment), answers.Decode(&verdict)); err != nil {
			t.Fatal(err)
		}
		return verdict
	}
}

// A fragment is refused in our words, or gives a view that survives being copied as a link.
func FuzzLinks(f *testing.F) {
	valid := []string{
		`v=1&table=orders&more&file=a.csv&file=b.csv&fingerprint=1-0a&read=separator,\,&hide=note&filter=city,in,Lima,Os\\lo&sort=id,desc&row=41&end`,
		"table=t&folder=f&version=9007199254740993&column=a&pin=a&move=a,2&search=x+%25&group=a&aggregate=b,sum&pivot=c",
		"table=s.d.t&profile=p.share&sql=SELECT+:a&parameter=a,1&result-sort=a,asc&result-filter=a,null",
		"guest=G&table=orders&sample&view=changes&route=changes?from=2%26to=3",
		"url=https://files.example/a%20b.parquet?signature=1&x=2",
		"table=t&url=https%3A//files.example/t.csv&query-withheld&view=layout",
		"table=spark.c.s.t&spark&view=history",
	}
	for _, fragment := range valid {
		f.Add(fragment)
	}
	check := startLinkChecker(f)
	f.Fuzz(func(t *testing.T, fragment string) {
		if verdict := check(t, fragment); verdict != "opens" && (verdict != "refused" || slices.Contains(valid, fragment)) {
			t.Errorf("%q: %s", fragment, verdict)
		}
	})
}
