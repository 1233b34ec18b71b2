# docker compose -f docker-compose.yml -f deploy/compose/gpu.yml up
services:
  boxscore:
    build:
      args:
        TORCH_BUILD: ${TORCH_BUILD:-cu130}
    image: boxscore:cuda
    environment:
      # "auto" would hide a driver that does not work, by using the CPU.
      BOXSCORE_DEVICE: ${BOXSCORE_DEVICE:-cuda}
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
