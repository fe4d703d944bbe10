# Build from the repository's root. The target "cpu" serves every part; "cuda" is for model workers with a GPU.
FROM python:3.11-slim-bookworm AS base
RUN apt-get update && apt-get install -y --no-install-recommends wordnet-base && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home eliteplm && install -d -o eliteplm /data
ENV ELITEPLM_HOME=/data HF_HOME=/data/hub PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1
COPY . /source
ENTRYPOINT ["eliteplm"]

FROM base AS cpu
# The address of PyTorch's index of CPU builds, from its "Get Started" page.
ARG TORCH_INDEX
RUN pip install --no-deps --index-url "${TORCH_INDEX:?set TORCH_INDEX}" --constraint /source/requirements.lock torch \
    && pip install --constraint /source/requirements.lock "/source[postgres]"
USER eliteplm
WORKDIR /data
CMD ["serve", "--host", "0.0.0.0"]

# torch's default build brings its own CUDA libraries, and the container runtime brings the driver.
FROM base AS cuda
RUN pip install --constraint /source/requirements.lock "/source[postgres]"
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER eliteplm
WORKDIR /data
CMD ["serve", "--only", "model"]
