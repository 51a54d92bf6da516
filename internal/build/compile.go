package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/evanw/esbuild/pkg/api"

	"lakeglass/internal/reloop"
	"lakeglass/internal/site"
	"lakeglass/internal/toolchain"
)

// compileModule compiles one of the commands in the wasm folder.
func compileModule(name, tags, scratch string, symbols bool) ([]byte, error) {
	strip := "-ldflags=-s -w"
	if symbols {
		strip = "-ldflags=-w"
	}
	module := filepath.Join(scratch, name+tags+".wasm")
	// Without a commit stamp, a module keeps its hash until its code changes.
	command := toolchain.Go("build", "-trimpath", "-buildvcs=false", "-tags="+tags, strip, "-o", module, "./wasm/"+name)
	if err := command.Run(); err != nil {
		return nil, err
	}
	compiled, err := os.ReadFile(module)
	if err != nil {
		return nil, err
	}
	return reloop.Module(compiled)
}

// bundleScripts gives the page's script, and a file for each part that it imports on first use.
// They name each other by relative paths, so they share one hash and with it one folder.
func bundleScripts() (site.Site, error) {
	functions, err := engineFunctions()
	if err != nil {
		return nil, err
	}
	entry, err := filepath.Abs("assets/src/main.ts")
	if err != nil {
		return nil, err
	}
	outputs, err := bundleAll(entry, api.BuildOptions{
		Format: api.FormatESModule, Splitting: true, Outdir: "scripts",
		// esbuild makes a file for each set of parts that share code. With every part
		// importing the entry, the first load is one file, which compresses a tenth better.
		Inject: []string{entry},
		Define: map[string]string{"ENGINE_FUNCTIONS": functions},
	})
	if err != nil {
		return nil, err
	}
	var all []byte
	for _, output := range outputs {
		all = append(all, output.Contents...)
	}
	scripts, hash := make(site.Site, len(outputs)), site.Hash(all)
	for i, output := range outputs {
		scripts[i] = site.File{Name: filepath.Base(output.Path), Hash: hash, Content: site.BodyOf(output.Contents)}
	}
	return scripts, nil
}

func bundleStyles() ([]byte, error) {
	return bundle("assets/styles/main.css", api.BuildOptions{Loader: map[string]api.Loader{".svg": api.LoaderDataURL}})
}

func bundleWorker(entry string) ([]byte, error) {
	runtime, err := toolchain.SupportFile("wasm_exec.js")
	if err != nil {
		return nil, err
	}
	return bundle(entry, api.BuildOptions{
		Format: api.FormatIIFE,
		Alias:  map[string]string{"go-wasm-exec": runtime},
	})
}

func bundle(entry string, options api.BuildOptions) ([]byte, error) {
	outputs, err := bundleAll(entry, options)
	if err != nil {
		return nil, err
	}
	return outputs[0].Contents, nil
}

func bundleAll(entry string, options api.BuildOptions) ([]api.OutputFile, error) {
	options.EntryPoints = []string{entry}
	options.Bundle = true
	options.Engines = []api.Engine{
		{Name: api.EngineChrome, Version: "123"},
		{Name: api.EngineFirefox, Version: "125"},
		{Name: api.EngineSafari, Version: "17.5"},
	}
	options.Charset = api.CharsetUTF8
	options.MinifyWhitespace, options.MinifySyntax, options.MinifyIdentifiers = true, true, true
	options.LogLevel = api.LogLevelWarning
	result := api.Build(options)
	if len(result.Errors) > 0 {
		return nil, errors.New("esbuild failed")
	}
	return result.OutputFiles, nil
}
