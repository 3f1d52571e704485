# One match is one GameServer. Set the image, then: kubectl apply -f deploy/
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: fyrox-naia-games
spec:
  replicas: 2
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          protocol: UDP
          containerPort: 7777
      # By default no server may be evicted, so even an empty one would block a node's drain.
      eviction:
        safe: Always
      # Once the level has loaded, health comes from the tick loop, so a match that hangs for 15 s is replaced.
      health:
        initialDelaySeconds: 30
        periodSeconds: 5
        failureThreshold: 3
      # The server sets the count and the capacity, before it reports that it is ready.
      counters:
        players:
          count: 0
          capacity: 1
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "9100"
        spec:
          # After SIGTERM, the server lets a round run on for the time in --drain.
          # The cluster autoscaler waits no longer than ten minutes.
          terminationGracePeriodSeconds: 600
          containers:
            - name: server
              image: registry.example/fyrox-naia-games:0.1.0
              args: [server, --agones, --drain, "570", --bind, "0.0.0.0:7777", --metrics, "0.0.0.0:9100"]
              resources:
                requests:
                  cpu: 500m
                  memory: 256Mi
                limits:
                  memory: 1Gi
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                capabilities:
                  drop: [ALL]
