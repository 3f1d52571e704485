# Keeps two empty servers ready beside those that a matchmaker has allocated.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: fyrox-naia-games
spec:
  fleetName: fyrox-naia-games
  policy:
    type: Buffer
    buffer:
      bufferSize: 2
      minReplicas: 2
      maxReplicas: 50
