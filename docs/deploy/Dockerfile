FROM python:3.12-slim
COPY . /source
RUN pip install --no-cache-dir /source && rm -rf /source \
 && useradd --create-home pulse && install -d -o pulse -m 700 /data
USER pulse
ENV PULSE_HOME=/data/home XDG_CACHE_HOME=/data/cache
VOLUME /data
ENTRYPOINT ["pulse"]
CMD ["daemon"]
