import java.io.File;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/** Reloads the web application in ./app twice. Its first version stays registered with the server. */
public class Redeploy {
    static final List<Object> LISTENERS = new ArrayList<>();

    private static Object create(Context context) throws ReflectiveOperationException {
        Constructor<?> constructor =
                context.getLoader().getClassLoader().loadClass("Hoard$Waste").getDeclaredConstructor();
        constructor.setAccessible(true);
        return constructor.newInstance();
    }

    private static Tomcat redeploy() throws Exception {
        Tomcat tomcat = new Tomcat();
        Context context = tomcat.addContext("/app", new File("app").getAbsolutePath());
        tomcat.start();
        LISTENERS.add(create(context));
        for (int i = 0; i < 2; i++) {
            context.reload();
            create(context);
        }
        return tomcat;
    }

    public static void main(String[] arguments) throws Exception {
        Tomcat tomcat = redeploy();
        System.out.println("ready");
        System.in.readAllBytes();
        tomcat.stop();
    }
}
