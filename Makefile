# make                 bin/train and bin/fuzzy, for the CPU; needs only Go
# make gpu             the same, and bin/train-gpu; needs a C compiler and CUDA 12 or 13
# make [gpu] MPI=1     either, for several processes; needs Open MPI and pkg-config
# make bin/bench-gpu   the benchmarks with the CUDA back end
# make test-gpu        the tests with the CUDA back end; needs a GPU
# make gpu-bundle      dist/fuzzygrad-gpu-check.tar.gz, which tests and times a GPU on a machine with no Go
# make dist            release archives in dist/; needs zip, and for the GPU archive what make gpu needs
# make ptx             regenerate the committed PTX; needs CUDA 12.2
# make asm             regenerate the committed assembly

GO ?= go
TAGS = $(if $(filter 1,$(MPI)),mpi)

.PHONY: all gpu dist test-gpu gpu-bundle ptx asm clean cuda-toolkit cuda-env bin/train bin/fuzzy bin/train-gpu bin/bench-gpu
.DELETE_ON_ERROR:

all: bin/train bin/fuzzy

gpu: bin/train-gpu all

bin/train bin/fuzzy:
	$(GO) build -tags "$(TAGS)" -o $@ ./cmd/$(@F)

asm:
	$(GO) generate ./kernels/cpu

clean:
	rm -rf bin dist

# The toolkit is CUDA_HOME if that is set, and otherwise the first usual place that has cuda.h.
NVCC_ROOT = $(patsubst %/bin/nvcc,%,$(shell command -v nvcc))
CUDA_ROOTS = $(or $(CUDA_HOME),/usr/local/cuda $(wildcard /usr/local/cuda-1[23]*) /opt/cuda $(NVCC_ROOT) $(CONDA_PREFIX) /usr)
CUDA_HEADER := $(firstword $(foreach root,$(CUDA_ROOTS),$(wildcard $(root)/include/cuda.h $(root)/targets/*/include/cuda.h)))
CUDA_TARGET = $(CUDA_HEADER:/include/cuda.h=)
CUDA_VERSION = $(shell awk '$$2 == "CUDA_VERSION" { print int($$3 / 1000); exit }' $(CUDA_HEADER) /dev/null)
# A stub stands in for the driver at link time. Debian keeps it under lib/ARCH.
CUDA_STUBS = $(dir $(firstword $(wildcard $(addprefix $(CUDA_TARGET)/,lib64/stubs/libcuda.so lib/stubs/libcuda.so lib/*/stubs/libcuda.so))))

# gorgonia.org/cu calls functions that CUDA has deprecated.
CUDA_ENV = CGO_ENABLED=1 \
	CGO_CFLAGS="-O2 -Wno-deprecated-declarations -I$(CURDIR)/kernels/cuda/shim -I$(CUDA_TARGET)/include $(CGO_CFLAGS)" \
	CGO_LDFLAGS="$(addprefix -L,$(CUDA_STUBS)) $(CGO_LDFLAGS)"

define CUDA_ADVICE
Install CUDA 12 or 13 (no GPU is needed to build), and set CUDA_HOME if it is somewhere else:
  NVIDIA's packages:  apt install cuda-toolkit, or dnf install cuda-toolkit
  Debian or Ubuntu:   apt install nvidia-cuda-dev
  conda:              conda install -c conda-forge cuda-driver-dev cuda-cudart-dev
Plain `make` builds for the CPU and needs none of this
endef

cuda-toolkit:
	$(if $(CUDA_HEADER),,$(error found no cuda.h under $(strip $(CUDA_ROOTS)). $(CUDA_ADVICE)))
	$(if $(filter 12 13,$(CUDA_VERSION)),,$(error $(CUDA_HEADER) is from CUDA $(CUDA_VERSION). $(CUDA_ADVICE)))
	@command -v "$$($(GO) env CC | cut -d' ' -f1)" >/dev/null || { echo "The GPU build needs a C compiler: install gcc." >&2; exit 1; }

# For other tools: eval "$(make -s cuda-env)"; go vet -tags gpu ./...
cuda-env: cuda-toolkit
	@echo 'export $(CUDA_ENV)'

bin/train-gpu: cuda-toolkit
	$(CUDA_ENV) $(GO) build -tags "gpu $(TAGS)" -o $@ ./cmd/train

bin/bench-gpu: cuda-toolkit
	$(CUDA_ENV) $(GO) build -tags gpu -o $@ ./bench

test-gpu: cuda-toolkit
	$(CUDA_ENV) $(GO) test -tags gpu -count=1 ./...

# A driver refuses PTX from a newer toolkit than itself, so the committed PTX comes from an old one.
# A source whose name ends in _sm80 is for compute capability 8.0; the others are for 7.5.
PTX_RELEASE = 12.2
PTX_DIR ?= kernels/cuda/ptx
NVCC ?= $(firstword $(wildcard $(addsuffix /bin/nvcc,$(CUDA_ROOTS))) nvcc)

ptx: $(patsubst kernels/cuda/src/%.cu,$(PTX_DIR)/%.ptx,$(wildcard kernels/cuda/src/*.cu))

$(PTX_DIR)/%.ptx: kernels/cuda/src/%.cu $(wildcard kernels/cuda/src/*.cuh) $(wildcard kernels/cuda/*.h) Makefile
	@$(NVCC) --version | grep -q 'release $(PTX_RELEASE),' || { echo "The PTX is made with nvcc $(PTX_RELEASE): set CUDA_HOME to that toolkit." >&2; exit 1; }
	$(NVCC) -ccbin $(CXX) -std=c++17 -O3 -Werror all-warnings -ptx -arch=compute_$(if $(filter %_sm80,$*),80,75) $< -o $@

# Archives are named after the version, and a platform: OS-ARCH, or linux-ARCH-gpu for this machine's ARCH.
DIST ?= dist
VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= $(foreach os,linux darwin windows,$(os)-amd64 $(os)-arm64) linux-$(shell $(GO) env GOHOSTARCH)-gpu
RELEASE_BUILD = $(GO) build -trimpath -ldflags="-s -X $(shell $(GO) list -m)/internal/cli.release=$(VERSION)"

dist: $(if $(filter %-gpu,$(PLATFORMS)),cuda-toolkit) $(PLATFORMS:%=archive-%)
	cd "$(DIST)" && sha256sum fuzzygrad-$(VERSION)-* >SHA256SUMS

# The bundle is laid out like the repository, so that its programs find their files.
BUNDLE = $(DIST)/fuzzygrad-gpu-check
GPU_TESTED = kernels/cuda graph trainer

gpu-bundle: cuda-toolkit
	rm -rf "$(BUNDLE)" && mkdir -p "$(BUNDLE)/bin" $(GPU_TESTED:%="$(BUNDLE)/%")
	for package in $(GPU_TESTED); do $(CUDA_ENV) $(GO) test -c -trimpath -ldflags=-s -tags gpu -o "$(BUNDLE)/$$package/test" ./$$package || exit; done
	$(CUDA_ENV) $(RELEASE_BUILD) -tags gpu -o "$(BUNDLE)/bin/bench-gpu" ./bench
	$(CUDA_ENV) $(RELEASE_BUILD) -tags gpu -o "$(BUNDLE)/bin/train-gpu" ./cmd/train
	cp -R --parents $(wildcard $(GPU_TESTED:%=%/testdata) bench/peers/*.py) bench/peers/all "$(BUNDLE)/"
	cp bench/check-gpu "$(BUNDLE)/" && echo "$(VERSION)" >"$(BUNDLE)/VERSION"
	cd "$(DIST)" && tar --owner=0 --group=0 -czf $(notdir $(BUNDLE)).tar.gz $(notdir $(BUNDLE)) && rm -r $(notdir $(BUNDLE))

archive-%: NAME = fuzzygrad-$(VERSION)-$*
archive-%: TARGET = GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*))
archive-%: README.md LICENSE
	rm -rf "$(DIST)/$(NAME)" "$(DIST)/$(NAME).zip" && mkdir -p "$(DIST)/$(NAME)"
	CGO_ENABLED=0 $(TARGET) $(RELEASE_BUILD) -o "$(DIST)/$(NAME)/" ./cmd/train ./cmd/fuzzy
	$(if $(filter %-gpu,$*),$(CUDA_ENV) $(TARGET) $(RELEASE_BUILD) -tags gpu -o "$(DIST)/$(NAME)/train-gpu" ./cmd/train)
	cp -R $^ docs "$(DIST)/$(NAME)/"
	{ echo "Go $$($(GO) env GOROOT)"; $(TARGET) $(GO) list -tags "$(if $(filter %-gpu,$*),gpu)" -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/...; } | sort -u | \
		while read -r module folder; do printf '\n== %s\n\n' "$$module"; find "$$folder/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec cat {} +; done >"$(DIST)/$(NAME)/THIRD_PARTY_LICENSES"
	cd "$(DIST)" && $(if $(filter windows-%,$*),zip -qr $(NAME).zip,tar --owner=0 --group=0 -czf $(NAME).tar.gz) $(NAME) && rm -r $(NAME)
