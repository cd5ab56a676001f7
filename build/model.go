package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
)

const modelHub = "https://huggingface.co/"

// liveModel is a model file that llama.cpp can load.
type liveModel struct {
	name, path string
	// untrained says that the model was never taught to call tools.
	untrained bool
}

// fetchModel returns the best small model that the hub will serve.
func fetchModel(ctx context.Context) (liveModel, error) {
	for _, m := range []struct{ repository, file string }{
		{"Qwen/Qwen3-0.6B-GGUF", "Qwen3-0.6B-Q8_0.gguf"},
		{"Qwen/Qwen2.5-0.5B-Instruct-GGUF", "qwen2.5-0.5b-instruct-q4_k_m.gguf"},
	} {
		path, err := download(ctx, m.repository, m.file)
		if err == nil {
			return liveModel{name: m.repository, path: path}, nil
		}
		say("%v", err)
	}
	return fetchSmolLM(ctx)
}

func fetchSmolLM(ctx context.Context) (liveModel, error) {
	const repository = "HuggingFaceTB/SmolLM2-135M-Instruct"
	for _, file := range []string{"config.json", "tokenizer.json", "model.safetensors"} {
		if _, err := download(ctx, repository, file); err != nil {
			return liveModel{}, err
		}
	}
	dir := filepath.Join(cacheDir, repository)
	m := liveModel{name: repository, path: filepath.Join(dir, "model.gguf"), untrained: true}
	return m, create(m.path, func(w io.Writer) error { return convertToGGUF(dir, w) })
}

func download(ctx context.Context, repository, file string) (string, error) {
	path := filepath.Join(cacheDir, repository, file)
	return path, create(path, func(w io.Writer) error {
		url := modelHub + repository + "/resolve/main/" + file
		say("Downloading %s", url)
		return get(ctx, url, w)
	})
}

func get(ctx context.Context, url string, w io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", request.Host, response.Status)
	}
	_, err = io.Copy(w, response.Body)
	return err
}

// create writes a file unless it exists. The file appears only once it is whole.
func create(path string, write func(io.Writer) error) error {
	if exists(path) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	part, err := os.Create(path + ".part")
	if err != nil {
		return err
	}
	defer os.Remove(part.Name())
	if err := errors.Join(write(part), part.Close()); err != nil {
		return err
	}
	return os.Rename(part.Name(), path)
}
