<?xml version="1.0" encoding="UTF-8"?>
<!-- Loopback only, on a free port, with no shutdown port. -->
<Server port="-1">
  <Listener className="demo.Ready"/>
  <Service name="Catalina">
    <Connector address="127.0.0.1" port="0" protocol="HTTP/1.1" maxThreads="16" minSpareThreads="4"
               maxKeepAliveRequests="-1"/>
    <Engine name="Catalina" defaultHost="localhost">
      <Host name="localhost" appBase="webapps" autoDeploy="true"/>
    </Engine>
  </Service>
</Server>
