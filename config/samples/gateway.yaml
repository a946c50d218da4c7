# Name servers that clients outside the cluster can use, with every broker behind them. Apply it in place of minimal.yaml.
# Whoever reaches the gateway can also administer the brokers: see docs/gateway.md before you open it wide.
#
#   kubectl get nameserver demo -o jsonpath='{.status.gatewayAddress}'
apiVersion: namesrv.dev/v1alpha1
kind: NameServer
metadata:
  name: demo
spec:
  gateway:
    type: NodePort # or LoadBalancer, the default
