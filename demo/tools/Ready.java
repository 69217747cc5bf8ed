package demo;

import org.apache.catalina.Lifecycle;
import org.apache.catalina.LifecycleEvent;
import org.apache.catalina.LifecycleListener;
import org.apache.catalina.Server;

/** Prints the shop's address once Tomcat has found a free port and started. */
public final class Ready implements LifecycleListener {
    @Override
    public void lifecycleEvent(LifecycleEvent event) {
        if (Lifecycle.AFTER_START_EVENT.equals(event.getType())) {
            Server server = (Server) event.getLifecycle();
            int port = server.findServices()[0].findConnectors()[0].getLocalPort();
            System.out.println("ready http://127.0.0.1:" + port + "/shop");
        }
    }
}
